#pragma once

#include <bit>
#include <span>

#include "base/prefetch.hpp"
#include "game/layout.hpp"

namespace tickline {

/// Inputs by tick, for a window of ticks. A tick's place is taken by any that is a whole window away.
class InputRing {
 public:
  InputRing(std::size_t lane_count, std::size_t least_ticks)
      : lane_count_(lane_count), labels_(std::bit_ceil(least_ticks)), lanes_(labels_.size() * lane_count) {}

  TickNumber window() const { return static_cast<TickNumber>(labels_.size()); }
  bool has(TickNumber tick) const { return labels_[slot_of(tick)].tick == tick; }
  ViewLag view_lag(TickNumber tick) const { return labels_[slot_of(tick)].view_lag; }
  std::span<const std::uint32_t> at(TickNumber tick) const {
    return std::span(lanes_).subspan(slot_of(tick) * lane_count_, lane_count_);
  }
  void prefetch(TickNumber tick) const {
    prefetch_object(labels_[slot_of(tick)]);
    tickline::prefetch(at(tick));
  }
  void put(TickNumber tick, std::span<const std::uint32_t> input, ViewLag view_lag) {
    labels_[slot_of(tick)] = {tick, view_lag};
    std::ranges::copy(input, lanes_.data() + slot_of(tick) * lane_count_);
  }

 private:
  struct Label {
    TickNumber tick = std::numeric_limits<TickNumber>::min();
    ViewLag view_lag = ViewLag::none;
  };

  std::size_t slot_of(TickNumber tick) const { return static_cast<std::size_t>(tick & (window() - 1)); }

  std::size_t lane_count_;
  std::vector<Label> labels_;
  Lanes lanes_;
};

inline bool has_press(const Layout& layout, std::span<const std::uint32_t> input) {
  return !std::ranges::equal(input, layout.lanes(),
                             [](auto value, auto& lane) { return !lane.once || value == lane.usual; });
}

/// Puts an input's `once` lanes at rest.
inline void clear_presses(const Layout& layout, std::span<std::uint32_t> input) {
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (layout.lanes()[i].once) input[i] = layout.lanes()[i].usual;
  }
}

/// Copies to `input` each `once` field that is pressed in `pressed` and not in `input`.
inline void add_presses(const Layout& layout, std::span<const std::uint32_t> pressed, std::span<std::uint32_t> input) {
  for (const Leaf& leaf : layout.leaves()) {
    if (!leaf.once) continue;
    const auto part = input.subspan(leaf.first_lane, leaf.lane_count);
    if (std::ranges::equal(part, layout.lanes().subspan(leaf.first_lane, leaf.lane_count), {}, {}, &LaneInfo::usual)) {
      std::ranges::copy(pressed.subspan(leaf.first_lane, leaf.lane_count), part.begin());
    }
  }
}

}  // namespace tickline
