#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "game/layout.hpp"

namespace tickline {

/// Inputs that people played: for each player, one value a column for each tick.
struct RecordedInputs {
  /// Paths of the input's fields, such as `move_x`.
  std::vector<std::string> columns;
  /// By player. Each holds whole ticks, and at least one.
  std::vector<std::vector<double>> players;
};

/// Plays the controls of bots and simulated players, for any game with `move_x` and `move_y`.
class Steering {
 public:
  /// With no recording, each player runs in a circle of its own. Both arguments outlive this.
  Steering(const Layout& input, const RecordedInputs* recording);

  /// The controls of a player on its own nth tick. A recording loops, and more players than it holds start at other
  /// offsets. Valid until the next call.
  std::span<const std::uint32_t> controls(std::size_t player, std::int64_t tick, int tick_rate);

 private:
  void set(std::size_t column, double value);

  const Layout* input_;
  const RecordedInputs* recording_;
  /// For each column, its field, or null when the game has none.
  std::vector<const Leaf*> targets_;
  std::vector<double> values_;
  Lanes lanes_;
};

}  // namespace tickline
