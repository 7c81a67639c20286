#include "log/tick_inputs.hpp"

namespace tickline {

void TickInputs::assign(const Roster& roster, std::size_t bytes_per_player) {
  number = roster.tick();
  stride = bytes_per_player;
  players.clear();
  controls.clear();
  commands.clear();
  command_bytes.clear();
  for (std::size_t index = 0; index < roster.places().size(); ++index) {
    const auto seat = static_cast<Seat>(index);
    const Roster::Place& place = roster.place(seat);
    const bool is_new = place.since == number;
    if (!place.taken && !is_new) continue;
    players.push_back({seat, place.key, place.connected, is_new && place.taken, false, !place.taken});
    controls.insert(controls.end(), roster.controls(seat).begin(), roster.controls(seat).end());
  }
  for (const SeatEvent& event : roster.events()) {
    if (event.change == SeatChange::restart)
      std::ranges::lower_bound(players, event.seat, {}, &Player::seat)->restarted = true;
  }
  for (const LoggedCommand& command : roster.commands()) add_command(command.seat, command.bytes);
}

void TickInputs::add_command(Seat seat, Bytes bytes) {
  commands.push_back({seat, command_bytes.size(), bytes.size()});
  command_bytes.insert(command_bytes.end(), bytes.begin(), bytes.end());
}

}  // namespace tickline
