#include "base/bytes.hpp"

#include <tickline/text.hpp>

namespace tickline {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

std::size_t hex_value(char digit) {
  return hex_digits.find(digit >= 'A' && digit <= 'F' ? static_cast<char>(digit - 'A' + 'a') : digit);
}

}  // namespace

std::string to_hex(Bytes bytes) {
  std::string hex;
  for (const std::uint8_t byte : bytes) {
    hex += hex_digits[byte >> 4];
    hex += hex_digits[byte & 15];
  }
  return hex;
}

std::optional<Buffer> from_hex(std::string_view hex) {
  if (hex.size() % 2 != 0) return std::nullopt;
  Buffer bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    const std::size_t high = hex_value(hex[i]);
    const std::size_t low = hex_value(hex[i + 1]);
    if (high > 15 || low > 15) return std::nullopt;
    bytes.push_back(static_cast<std::uint8_t>(high << 4 | low));
  }
  return bytes;
}

std::string quoted_text(std::string_view text, std::size_t max_bytes) {
  std::string quoted = "\"";
  while (!text.empty() && quoted.size() <= max_bytes) {
    std::size_t size = detail::utf8_character_size(text);
    const Bytes bytes = as_bytes(text);
    const bool control = bytes[0] < 0x20 || bytes[0] == 0x7f || (size == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0);
    if (size == 0 || control) {
      size = 1;
      quoted += "\\x" + to_hex(bytes.first(1));
    } else {
      if (text[0] == '"' || text[0] == '\\') quoted += '\\';
      quoted += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return quoted + (text.empty() ? "\"" : "...\"");
}

}  // namespace tickline
