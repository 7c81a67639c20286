#pragma once

#include <array>
#include <memory>

#include "game/instance.hpp"
#include "replication/baseline.hpp"

namespace tickline {

/// A living row.
struct RowRef {
  std::uint32_t slot = 0;
  std::uint32_t identity = 0;
  std::uint16_t section = 0;
  std::uint16_t index = 0;

  bool operator==(const RowRef&) const = default;
};

/// A room's last frames, and when each row last changed.
class History {
 public:
  History(std::shared_ptr<const Model> model, TickNumber tick);

  /// Moves to the next tick, with the state that `fill` writes over an old frame.
  void record(std::invocable<Frame&> auto&& fill) {
    ++tick_;
    fill(frames_[position_of(tick_)]);
    find_changes();
  }

  void prefetch() const;

  const Model& model() const { return *model_; }
  TickNumber tick() const { return tick_; }
  /// `tick` is one of the last `history_ticks`.
  const Frame& frame(TickNumber tick) const { return frames_[position_of(tick)]; }
  /// The row was alive on `tick`.
  const std::uint32_t* row(const RowRef& ref, TickNumber tick) const {
    return &frame(tick).sections[ref.section][ref.index * model_->sections()[ref.section].stride()];
  }
  TickNumber changed_at(std::uint32_t slot) const { return changed_at_[slot]; }

  /// In slot order.
  std::span<const RowRef> living() const { return living_; }
  /// The last tick on which a row was born or died.
  TickNumber living_changed_at() const { return living_changed_at_; }

 private:
  static std::size_t position_of(TickNumber tick) { return static_cast<std::size_t>(tick & (history_ticks - 1)); }
  void find_changes();

  std::shared_ptr<const Model> model_;
  TickNumber tick_;
  std::array<Frame, history_ticks> frames_;
  std::vector<TickNumber> changed_at_;
  std::vector<RowRef> living_;
  TickNumber living_changed_at_;
};

}  // namespace tickline
