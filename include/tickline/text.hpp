#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tickline {
namespace detail {

/// The size of the character that `text` starts with; 0 if it is empty, NUL or not UTF-8.
constexpr std::size_t utf8_character_size(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const std::size_t size = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (text.size() < size) return 0;
  std::uint32_t point = lead & (0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    const auto next = static_cast<std::uint8_t>(text[i]);
    if ((next & 0xc0) != 0x80) return 0;
    point = point << 6 | (next & 0x3fU);
  }
  const bool overlong = (size == 3 && point < 0x800) || (size == 4 && point < 0x10000);
  const bool surrogate = point >= 0xd800 && point < 0xe000;
  return overlong || surrogate || point > 0x10ffff ? 0 : size;
}

/// The longest start of `text` that is whole UTF-8 characters.
constexpr std::string_view valid_utf8_prefix(std::string_view text) {
  std::size_t end = 0;
  while (const std::size_t size = utf8_character_size(text.substr(end))) end += size;
  return text.substr(0, end);
}

}  // namespace detail

/// UTF-8 text of at most `Capacity` bytes, stored in place.
template <std::size_t Capacity>
class Text {
 public:
  static constexpr std::size_t capacity = Capacity;

  constexpr Text() = default;
  /// Keeps as many whole characters as fit, and stops at the first byte that is NUL or not UTF-8.
  template <class String>
    requires std::is_convertible_v<const String&, std::string_view>
  constexpr Text(const String& text) {  // NOLINT(google-explicit-constructor): assigned like a string.
    const std::string_view kept = detail::valid_utf8_prefix(std::string_view(text).substr(0, Capacity));
    for (std::size_t i = 0; i < kept.size(); ++i) bytes_[i] = kept[i];
  }

  constexpr std::string_view view() const {
    const std::string_view all(bytes_.data(), Capacity);
    return all.substr(0, all.find('\0'));
  }
  constexpr bool empty() const { return bytes_[0] == '\0'; }
  friend constexpr bool operator==(const Text&, const Text&) = default;

 private:
  std::array<char, Capacity> bytes_{};
};

}  // namespace tickline
