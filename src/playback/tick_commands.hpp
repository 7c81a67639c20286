#pragma once

#include <functional>

#include "log/tick_inputs.hpp"
#include "rollback/input_format.hpp"

namespace tickline {

/// Replaces `commands` with those of the tick that the game accepts. They point into `lanes`, which a new tick reuses.
inline void read_tick_commands(const TickInputs& tick, const rollback::InputFormat& format,
                               std::vector<detail::CommandRecord>& commands, std::vector<Lanes>& lanes,
                               const std::function<void(Seat seat, bool refused)>& on_each = nullptr) {
  commands.clear();
  lanes.resize(std::max(lanes.size(), tick.commands.size()));
  for (const TickInputs::Command& command : tick.commands) {
    Lanes& own = lanes[commands.size()];
    const auto type = format.read_command(tick.bytes_of(command), own);
    if (type) commands.push_back({command.seat, *type, {&format.game().model->commands()[*type], own.data()}});
    if (on_each) on_each(command.seat, !type);
  }
}

}  // namespace tickline
