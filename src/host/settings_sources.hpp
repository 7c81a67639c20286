#pragma once

#include <map>

#include "host/command_line.hpp"

namespace tickline {

using Environment = std::map<std::string, std::string>;

/// This process's TICKLINE_* variables.
Environment tickline_variables();

/// Stores a command's options from the TOML file that `--config` names, then from the variables, then from the flags.
/// `--tick-rate` is `TICKLINE_TICK_RATE` and the key `tick_rate`. An empty variable counts as not set.
Result<> read_settings(const CommandLine& command, Arguments arguments, const Environment& environment);

/// A warning for each TICKLINE_* variable that nothing reads.
std::vector<std::string> unknown_variable_warnings(const CommandLine& command, const Environment& environment);

}  // namespace tickline
