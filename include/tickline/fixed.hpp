#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <limits>

namespace tickline {
namespace detail {

__extension__ using Wide = __int128;

constexpr std::int64_t saturate(Wide value) {
  constexpr Wide limit = std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(std::clamp(value, -limit, limit));
}

/// Halves round away from zero, so that moving left mirrors moving right.
constexpr std::int64_t divide_rounded(Wide dividend, std::int64_t divisor) {
  if (divisor == 0) return dividend == 0 ? 0 : saturate(dividend < 0 ? -(Wide{1} << 64) : Wide{1} << 64);
  const Wide half = (divisor < 0 ? -Wide{divisor} : Wide{divisor}) / 2;
  const Wide biased = dividend < 0 ? dividend - half : dividend + half;
  const std::int64_t narrow = saturate(biased);
  return narrow == biased ? narrow / divisor : saturate(biased / divisor);
}

/// The nearest whole square root. Floating point only makes the first guess, so every machine agrees.
inline std::int64_t square_root(Wide value) {
  if (value <= 0) return 0;
  auto root = static_cast<Wide>(std::sqrt(static_cast<double>(value)));
  if (root >> 48 != 0) root = (root + value / root) / 2;
  while (root * root > value) --root;
  while (value - root * root > root) ++root;
  return saturate(root);
}

}  // namespace detail

/// A number with 16 binary places that computes alike on every machine. Results round to nearest and saturate at
/// about ±1.4e14; so does division by zero, except that 0 / 0 is 0.
class Fixed {
 public:
  static constexpr std::int64_t raw_one = 1 << 16;

  constexpr Fixed() = default;
  template <std::integral Integer>
  constexpr Fixed(Integer value)  // NOLINT(google-explicit-constructor): whole numbers are exact.
      : raw_(detail::saturate(detail::Wide{value} * raw_one)) {}
  /// For constants such as `0.25`. A value known only at run time goes through `from_double`.
  consteval Fixed(double value) : raw_(from_double(value).raw_) {}  // NOLINT(google-explicit-constructor)

  static constexpr Fixed from_raw(std::int64_t raw) {
    Fixed result;
    result.raw_ = detail::saturate(raw);
    return result;
  }
  /// NaN gives 0.
  static constexpr Fixed from_double(double value) {
    if (!(value < 0) && !(value > 0)) return {};
    const double scaled = std::clamp(value * raw_one, -9e18, 9e18);
    return from_raw(static_cast<std::int64_t>(scaled < 0 ? scaled - 0.5 : scaled + 0.5));
  }

  constexpr std::int64_t raw() const { return raw_; }
  constexpr double to_double() const { return static_cast<double>(raw_) / raw_one; }
  constexpr float to_float() const { return static_cast<float>(to_double()); }

  friend constexpr Fixed operator-(Fixed a) { return from_raw(-a.raw_); }
  friend constexpr Fixed operator+(Fixed a, Fixed b) {
    return from_raw(detail::saturate(detail::Wide{a.raw_} + b.raw_));
  }
  friend constexpr Fixed operator-(Fixed a, Fixed b) { return a + -b; }
  friend constexpr Fixed operator*(Fixed a, Fixed b) {
    return from_raw(detail::divide_rounded(detail::Wide{a.raw_} * b.raw_, raw_one));
  }
  friend constexpr Fixed operator/(Fixed a, Fixed b) {
    return from_raw(detail::divide_rounded(detail::Wide{a.raw_} * raw_one, b.raw_));
  }
  constexpr Fixed& operator+=(Fixed other) { return *this = *this + other; }
  constexpr Fixed& operator-=(Fixed other) { return *this = *this - other; }
  constexpr Fixed& operator*=(Fixed other) { return *this = *this * other; }
  constexpr Fixed& operator/=(Fixed other) { return *this = *this / other; }
  friend constexpr auto operator<=>(Fixed, Fixed) = default;

 private:
  std::int64_t raw_ = 0;
};

constexpr Fixed abs(Fixed value) { return value < 0 ? -value : value; }
constexpr Fixed min(Fixed a, Fixed b) { return b < a ? b : a; }
constexpr Fixed max(Fixed a, Fixed b) { return a < b ? b : a; }
constexpr Fixed clamp(Fixed value, Fixed low, Fixed high) { return min(max(value, low), high); }
constexpr std::int64_t floor(Fixed value) { return value.raw() >> 16; }
constexpr std::int64_t round(Fixed value) { return detail::divide_rounded(value.raw(), Fixed::raw_one); }
/// A negative value gives 0.
inline Fixed sqrt(Fixed value) {
  return Fixed::from_raw(detail::square_root(detail::Wide{value.raw()} * Fixed::raw_one));
}

}  // namespace tickline
