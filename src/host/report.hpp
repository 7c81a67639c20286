#pragma once

#include <optional>
#include <variant>

#include "host/command_line.hpp"

namespace tickline {

struct Figure {
  std::string key;
  std::variant<std::uint64_t, double, std::string, bool> value;
};

/// What a command has found.
struct Report {
  std::vector<Figure> figures;
  std::optional<Error> error;
};

/// Runs a command that ends in a report: adds `--json`, prints the help or reads the flags, calls `work`, and prints
/// what it returns. Returns the exit status.
int run_and_report(CommandLine command, Arguments arguments, const std::function<Result<Report>()>& work);

/// A line for the person, which stays out of the report.
void notify(std::string_view line);

}  // namespace tickline
