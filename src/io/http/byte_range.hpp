#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tickline::io {

/// `end` is not included.
struct ByteRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  bool operator==(const ByteRange&) const = default;
};

/// Plain digits only.
std::optional<std::uint64_t> parse_decimal(std::string_view text);

/// What a Range header asks of `size` bytes. It is empty if it starts at or past their end. Nothing for a header that
/// HTTP lets a server ignore: a malformed one, or one with several ranges.
std::optional<ByteRange> parse_byte_range(std::string_view header, std::uint64_t size);

}  // namespace tickline::io
