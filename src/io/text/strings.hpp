#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tickline::io {

/// Without the spaces at either end, counting tabs, non-breaking and zero-width spaces.
std::string_view trim(std::string_view text);

/// In lower case, for any script.
std::string lower_case(std::string_view text);

/// The form in which names are compared: trimmed, in lower case, with hyphens and spaces as underscores.
std::string fold_name(std::string_view name);

/// Safe to print on one line of a terminal: control characters and bytes that aren't UTF-8 are escaped.
std::string printable(std::string_view text);

/// A user's text for a message: printable, in double quotes, and cut after 60 characters.
std::string quote(std::string_view text);

/// The names, quoted and separated by commas. A long list is cut.
std::string quote_all(std::span<const std::string> names);

}  // namespace tickline::io
