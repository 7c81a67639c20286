#include "rollback/random_player.hpp"

#include "game/rotation.hpp"

namespace tickline::rollback {
namespace {

/// For a game whose `validate` refuses most of what its schema allows.
constexpr int attempts = 8;

}  // namespace

RandomPlayer::RandomPlayer(InputFormat& format, std::uint64_t seed)
    : format_(&format), random_(seed), held_(format.default_lanes()) {}

bool RandomPlayer::play(LocalControls& controls) {
  const Layout& layout = format_->game().model->input();
  for (int attempt = 0; attempt < attempts; ++attempt) {
    tried_ = held_;
    for (const Leaf& leaf : layout.leaves()) {
      if (leaf.once) std::copy_n(&format_->default_lanes()[leaf.first_lane], leaf.lane_count, &tried_[leaf.first_lane]);
      if (random_.integer(1, leaf.once ? 4 : 16) == 1) roll(layout, leaf, tried_.data());
    }
    if (!format_->game().type->validate_input({&layout, tried_.data()})) continue;
    held_ = tried_;
    break;
  }
  controls.set(held_.data());
  return format_->piece_bytes() > 0 && random_.integer(1, 30) == 1 && try_command(controls);
}

bool RandomPlayer::try_command(LocalControls& controls) {
  const std::span<const Layout> layouts = format_->game().model->commands();
  const auto type = static_cast<std::size_t>(random_.next() % layouts.size());
  tried_.assign(layouts[type].size(), 0);
  for (int attempt = 0; attempt < attempts; ++attempt) {
    for (const Leaf& leaf : layouts[type].leaves()) roll(layouts[type], leaf, tried_.data());
    if (controls.add_command(type, tried_.data())) return true;
  }
  return false;
}

void RandomPlayer::roll(const Layout& layout, const Leaf& leaf, std::uint32_t* lanes) {
  std::uint32_t* lane = lanes + leaf.first_lane;
  switch (leaf.kind) {
    case Kind::text:
      roll_text(leaf, lane);
      break;
    case Kind::quaternion: {
      std::array<double, 4> parts{};
      for (double& part : parts) part = random_.integer(-1000, 1000);
      quantize_rotation(parts.data(), leaf.count, lane);
      break;
    }
    case Kind::seat:
      // -1 is `none`.
      *lane = static_cast<std::uint16_t>(random_.integer(-1, format_->players() - 1));
      break;
    case Kind::entity: {
      // The early occupants of the first rows are the likeliest to exist.
      const auto generation = static_cast<std::uint32_t>(random_.integer(1, 2));
      *lane = entity_id(make_identity(generation, true), static_cast<std::uint32_t>(random_.integer(0, 7)));
      break;
    }
    default:
      *lane = roll_lane(layout.lanes()[leaf.first_lane]);
  }
}

std::uint32_t RandomPlayer::roll_lane(const LaneInfo& lane) {
  const std::array<std::uint32_t, 3> notable{0, lane.usual, lane.max};
  const auto choice = static_cast<std::size_t>(random_.integer(0, 7));
  if (choice < notable.size()) return notable[choice];
  return static_cast<std::uint32_t>(random_.next() % (std::uint64_t{lane.max} + 1));
}

void RandomPlayer::roll_text(const Leaf& leaf, std::uint32_t* lanes) {
  std::fill_n(lanes, leaf.lane_count, 0);
  const auto length = static_cast<std::size_t>(random_.integer(0, static_cast<int>(leaf.count)));
  for (char& letter : std::span(reinterpret_cast<char*>(lanes), length))
    letter = static_cast<char>(random_.integer(' ', '~'));
}

}  // namespace tickline::rollback
