#pragma once

#include <cstdint>
#include <expected>
#include <string_view>

namespace tickline::io {

/// What is wrong with a value and what to do, worded to follow the value in a sentence.
using NumberProblem = std::string_view;

/// '.' or ',' when `text` is a number that can only be read with that decimal mark, otherwise 0.
char decimal_mark_of(std::string_view text);

/// A finite number as people and spreadsheets write it. `decimal_mark` settles values such as 1,234; when it is 0
/// they are refused.
std::expected<double, NumberProblem> parse_number(std::string_view text, char decimal_mark);

std::expected<std::int64_t, NumberProblem> parse_integer(std::string_view text, char decimal_mark);

}  // namespace tickline::io
