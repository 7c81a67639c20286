#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickline {

using Bytes = std::span<const std::uint8_t>;
using Buffer = std::vector<std::uint8_t>;

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

std::string to_hex(Bytes bytes);
std::optional<Buffer> from_hex(std::string_view hex);

/// Someone else's text, fit for a log or an error: in quotes, with control characters escaped, and cut when long.
std::string quoted_text(std::string_view text, std::size_t max_bytes = 80);

}  // namespace tickline
