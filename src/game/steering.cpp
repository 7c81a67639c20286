#include "game/steering.hpp"

#include <cmath>

namespace tickline {

Steering::Steering(const Layout& input, const RecordedInputs* recording)
    : input_(&input), recording_(recording), values_(input.size()), lanes_(input.usual_lanes()) {
  input.dequantize(lanes_.data(), values_.data());
  const std::vector<std::string> stick{"move_x", "move_y"};
  for (const std::string& column : recording != nullptr ? recording->columns : stick) {
    const auto found = std::ranges::find(input.leaves(), column, &Leaf::path);
    targets_.push_back(found != input.leaves().end() && found->lane_count == 1 ? &*found : nullptr);
  }
}

void Steering::set(std::size_t column, double value) {
  if (targets_[column] != nullptr) values_[targets_[column]->first_lane] = value;
}

std::span<const std::uint32_t> Steering::controls(std::size_t player, std::int64_t tick, int tick_rate) {
  if (recording_ == nullptr) {
    const double turn_rate = (0.5 + static_cast<double>(player % 11) / 10) * (player % 2 == 1 ? 1 : -1);
    const double heading = static_cast<double>(player) * 2.4 + turn_rate * static_cast<double>(tick) / tick_rate;
    set(0, 127 * std::sin(heading));
    set(1, 127 * std::cos(heading));
  } else if (!targets_.empty()) {
    const std::vector<double>& played = recording_->players[player % recording_->players.size()];
    const std::size_t length = played.size() / targets_.size();
    // Steps of the golden ratio keep any number of offsets well apart.
    const std::size_t reuse = player / recording_->players.size();
    const auto offset = static_cast<std::size_t>(static_cast<double>(reuse * length) * 0.6180339887);
    const std::size_t row = (offset + static_cast<std::size_t>(tick)) % length;
    for (std::size_t column = 0; column < targets_.size(); ++column)
      set(column, played[row * targets_.size() + column]);
  }
  input_->quantize(values_.data(), lanes_.data());
  return lanes_;
}

}  // namespace tickline
