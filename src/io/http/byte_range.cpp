#include "io/http/byte_range.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "io/http/url.hpp"

namespace tickline::io {

std::optional<std::uint64_t> parse_decimal(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  // A number that is too large leaves this as it is.
  std::uint64_t value = std::numeric_limits<std::uint64_t>::max();
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::optional<ByteRange> parse_byte_range(std::string_view header, std::uint64_t size) {
  constexpr std::string_view unit = "bytes=";
  const std::size_t dash = header.find('-');
  if (dash == std::string_view::npos || !ascii_lower_case(std::string(header)).starts_with(unit)) return std::nullopt;
  const auto first = parse_decimal(header.substr(unit.size(), dash - unit.size()));
  const auto last = parse_decimal(header.substr(dash + 1));
  if (dash == unit.size() && last) return ByteRange{size - std::min(*last, size), size};
  if (!first || (last ? *last < *first : dash + 1 != header.size())) return std::nullopt;
  return ByteRange{*first, std::max(*first, last && *last < size ? *last + 1 : size)};
}

}  // namespace tickline::io
