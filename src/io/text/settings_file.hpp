#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <tickline/error.hpp>

namespace tickline::io {

inline constexpr std::size_t max_settings_bytes = std::size_t{1} << 20;

struct Setting {
  /// Spelled as in `known_keys`. A key in a table is "table.key".
  std::string key;
  /// One for a scalar, any number for an array. Booleans are "true" or "false", and `60.0` is "60".
  std::vector<std::string> values;
  /// "file:line", to put before a message about the value.
  std::string where;
};

/// The settings of a TOML file, in the file's order.
///
/// Keys match in any letter case, with hyphens as underscores. The error for unknown keys has one line for each,
/// with the likely spelling.
Result<std::vector<Setting>> read_settings_file(const std::filesystem::path& path,
                                                std::span<const std::string> known_keys);

}  // namespace tickline::io
