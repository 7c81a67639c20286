#pragma once

#include <tickline/detail/game_type.hpp>

#include "host/command_line.hpp"

namespace tickline {

/// `program` is as typed. Returns the exit status.
int run_replay_command(const std::string& program, std::span<const detail::GameType* const> games, Arguments arguments);

}  // namespace tickline
