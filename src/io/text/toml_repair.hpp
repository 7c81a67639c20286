#pragma once

#include <string>
#include <string_view>

#include <tickline/error.hpp>

namespace tickline::io {

/// Mends slips that TOML forbids but that have only one reading: `True` and `FALSE`, and non-breaking spaces between
/// words. Strings, comments and line numbers stay as they are. `file` names the text in errors.
Result<std::string> repair_toml(std::string_view text, std::string_view file);

}  // namespace tickline::io
