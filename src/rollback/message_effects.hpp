#pragma once

#include "game/model.hpp"

namespace tickline::rollback {

/// A schema game's messages as the bytes of effects: the addressee, the type, and the message's lanes.
class MessageEffects {
 public:
  /// `model` outlives this.
  explicit MessageEffects(const Model& model) : model_(&model) {}

  /// Valid until the next write.
  Bytes write(Seat to, std::size_t type, const void* message) {
    const Layout& layout = model_->messages()[type];
    written_.resize(header_lanes + layout.size());
    written_[0] = static_cast<std::uint32_t>(to);
    written_[1] = static_cast<std::uint32_t>(type);
    layout.object_to_lanes(message, written_.data() + header_lanes);
    return {reinterpret_cast<const std::uint8_t*>(written_.data()), std::span(written_).size_bytes()};
  }

  /// Of what `write` gave. Its seat is the addressee. Valid until the next read.
  detail::CommandRecord read(Bytes effect) {
    read_.resize(effect.size() / sizeof(std::uint32_t));
    std::ranges::copy(effect, reinterpret_cast<std::uint8_t*>(read_.data()));
    const std::size_t type = read_[1];
    return {static_cast<Seat>(read_[0]), type, {&model_->messages()[type], read_.data() + header_lanes}};
  }

 private:
  static constexpr std::size_t header_lanes = 2;

  const Model* model_;
  Lanes written_;
  Lanes read_;
};

}  // namespace tickline::rollback
