#include "rollback/local_controls.hpp"

#include "rollback/errors.hpp"

namespace tickline::rollback {

LocalControls::LocalControls(InputFormat& format)
    : format_(&format), lanes_(format.default_lanes()), input_(format.size()) {
  const std::span<const LaneInfo> infos = format.game().model->input().lanes();
  for (std::size_t lane = 0; lane < infos.size(); ++lane) {
    if (infos[lane].once) buttons_.emplace_back(Button{.lane = lane}).presses.reserve(max_waiting_presses);
  }
}

void LocalControls::set(const std::uint32_t* lanes) {
  std::copy_n(lanes, lanes_.size(), lanes_.begin());
  for (Button& button : buttons_) {
    const std::uint32_t value = lanes[button.lane];
    const bool was_down = std::exchange(button.down, value != format_->default_lanes()[button.lane]);
    if (!button.down) continue;
    // A button that stays down must not pile up presses on a display that is faster than the game.
    if (!button.presses.empty() && (was_down || button.presses.size() == max_waiting_presses))
      button.presses.pop_back();
    button.presses.push_back(value);
  }
}

Result<> LocalControls::add_command(std::size_t type, const std::uint32_t* lanes) {
  if (!format_->accepts_command(type, lanes)) {
    return invalid("the command " + quoted_text(format_->game().model->schema().commands[type].name) +
                   " fails the game's validate, or names a seat that the match lacks");
  }
  if (commands_.size() == max_waiting_commands)
    return invalid("256 commands are waiting, and a frame takes at most one; send fewer");
  const Bytes command = format_->write_command(type, lanes);
  commands_.emplace_back(command.begin(), command.end());
  return {};
}

Bytes LocalControls::next_input() {
  for (const Button& button : buttons_)
    lanes_[button.lane] = button.presses.empty() ? format_->default_lanes()[button.lane] : button.presses.front();
  format_->write_controls(lanes_.data(), input_);
  if (!commands_.empty()) {
    const Bytes rest = Bytes(commands_.front()).subspan(sent_bytes_);
    const std::size_t length = std::min(rest.size(), format_->piece_bytes());
    format_->write_piece({sent_bytes_ == 0, length == rest.size(), rest.first(length)}, input_);
  }
  return input_;
}

void LocalControls::mark_taken() {
  for (Button& button : buttons_) {
    if (!button.presses.empty()) button.presses.erase(button.presses.begin());
  }
  if (commands_.empty()) return;
  sent_bytes_ += format_->piece_bytes();
  if (sent_bytes_ < commands_.front().size()) return;
  commands_.pop_front();
  sent_bytes_ = 0;
}

}  // namespace tickline::rollback
