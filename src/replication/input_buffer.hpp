#pragma once

#include <optional>
#include <utility>

#include "game/instance.hpp"
#include "link/messages.hpp"
#include "replication/input_ring.hpp"

namespace tickline {

/// A server's jitter buffer for one player. It gives one input a tick, however many arrive.
class InputBuffer {
 public:
  /// `neutral` outlives the buffer. `tick` is the last that has run.
  InputBuffer(const Game& game, std::span<const std::uint32_t> neutral, int tick_rate, int seats, TickNumber tick);

  /// `position` is the room's clock. An input more than two seconds from it is ignored.
  void handle_input(TickNumber tick, std::span<const std::uint32_t> input, double position,
                    ViewLag view_lag = ViewLag::none);

  /// The input for the next tick. A missing one repeats the last, but only for a quarter of a second.
  std::span<const std::uint32_t> consume();
  /// How far before the consumed tick the player was looking on choosing its input, up to `most`.
  ViewLag view_lag(ViewLag most) const;

  void prefetch() const;

  /// The tightest arrival since the last call.
  std::optional<InputSlack> take_slack() { return std::exchange(slack_, std::nullopt); }
  std::uint64_t refused() const { return refused_; }

 private:
  bool valid(std::span<const std::uint32_t> input) const {
    return layout_->seats_are_below(seats_, input.data()) && validate_({layout_, input.data()});
  }
  bool pressed_before(TickNumber tick) const { return ring_.has(tick - 1) && has_press(*layout_, ring_.at(tick - 1)); }
  void keep_late_press(TickNumber tick, std::span<const std::uint32_t> input);

  const Layout* layout_;
  bool (*validate_)(detail::Record);
  std::span<const std::uint32_t> neutral_;
  TickNumber patience_;
  int seats_;
  InputRing ring_;
  TickNumber consumed_;

  /// The newest valid input whose tick has come, and the tick on which it was last fresh.
  Lanes held_;
  TickNumber held_tick_;
  TickNumber held_since_;
  ViewLag held_lag_ = ViewLag::none;
  /// Inputs with a press that came too late for its own tick. Each gets a tick of its own.
  std::vector<Lanes> late_presses_;
  Lanes current_;

  std::optional<InputSlack> slack_;
  std::uint64_t refused_ = 0;
};

}  // namespace tickline
