#pragma once

#include <cstdint>
#include <tickline/fixed.hpp>

namespace tickline {

/// A direction, held as a fraction of a turn so that it wraps exactly.
class Angle {
 public:
  constexpr Angle() = default;

  /// 2^32 is a full turn.
  static constexpr Angle from_raw(std::uint32_t raw) {
    Angle angle;
    angle.raw_ = raw;
    return angle;
  }
  static constexpr Angle from_turns(Fixed turns) { return from_raw(static_cast<std::uint32_t>(turns.raw()) << 16); }
  static constexpr Angle from_degrees(Fixed degrees) {
    return from_raw(static_cast<std::uint32_t>(detail::divide_rounded(detail::Wide{degrees.raw()} * 65536, 360)));
  }
  static constexpr Angle from_radians(Fixed radians) {
    return from_raw(static_cast<std::uint32_t>((detail::Wide{radians.raw()} * raw_per_radian) >> 16));
  }

  constexpr std::uint32_t raw() const { return raw_; }
  /// From -π up to π.
  constexpr Fixed radians() const {
    return Fixed::from_raw(detail::divide_rounded(detail::Wide{signed_raw()} * Fixed::raw_one, raw_per_radian));
  }
  /// Half of the angle taken from -π up to π.
  constexpr Angle half() const { return from_raw(static_cast<std::uint32_t>(signed_raw() / 2)); }

  friend constexpr Angle operator+(Angle a, Angle b) { return from_raw(a.raw_ + b.raw_); }
  friend constexpr Angle operator-(Angle a, Angle b) { return from_raw(a.raw_ - b.raw_); }
  friend constexpr Angle operator-(Angle a) { return Angle{} - a; }
  constexpr Angle& operator+=(Angle other) { return *this = *this + other; }
  constexpr Angle& operator-=(Angle other) { return *this = *this - other; }
  friend constexpr bool operator==(Angle, Angle) = default;

  static constexpr std::int64_t raw_per_radian = 683'565'276;

 private:
  constexpr std::int32_t signed_raw() const { return static_cast<std::int32_t>(raw_); }

  std::uint32_t raw_ = 0;
};

namespace detail {

// The series below work with 30 binary places, which is also a quarter turn of an Angle.
inline constexpr std::int64_t series_one = 1 << 30;

/// The arctangent of a ratio from 0 to 1, as a raw angle.
constexpr std::int64_t octant_angle(std::int64_t ratio) {
  // The series is only quick below tan(π/8), so larger ratios are measured from the diagonal.
  const bool from_diagonal = ratio > series_one * 53 / 128;
  const std::int64_t x = from_diagonal ? (ratio - series_one) * series_one / (ratio + series_one) : ratio;
  const std::int64_t square = x * x / series_one;
  std::int64_t sum = 0;
  for (std::int64_t odd = 15; odd >= 1; odd -= 2) sum = series_one / odd - sum * square / series_one;
  return sum * x / series_one * Angle::raw_per_radian / series_one + (from_diagonal ? series_one / 2 : 0);
}

}  // namespace detail

/// Within 1/65536 of the true value, and exact at quarter turns.
constexpr Fixed sin(Angle angle) {
  using detail::series_one;
  const std::uint32_t quadrant = angle.raw() >> 30;
  const std::int64_t within = angle.raw() % series_one;
  const std::int64_t x = (quadrant % 2 == 0 ? within : series_one - within) * series_one / Angle::raw_per_radian;
  const std::int64_t square = x * x / series_one;
  std::int64_t sum = series_one;
  for (const std::int64_t divisor : {110, 72, 42, 20, 6}) sum = series_one - sum * square / series_one / divisor;
  const std::int64_t raw = detail::divide_rounded(sum * x / series_one, series_one / Fixed::raw_one);
  return Fixed::from_raw(quadrant < 2 ? raw : -raw);
}

constexpr Fixed cos(Angle angle) { return sin(angle + Angle::from_raw(1U << 30)); }

/// The direction of (x, y), from +x towards +y. The origin gives 0.
constexpr Angle atan2(Fixed y, Fixed x) {
  using detail::series_one;
  const std::int64_t across = abs(x).raw();
  const std::int64_t up = abs(y).raw();
  std::int64_t raw = detail::octant_angle(
      detail::divide_rounded(detail::Wide{std::min(across, up)} * series_one, std::max(across, up)));
  if (up > across) raw = series_one - raw;
  if (x < 0) raw = 2 * series_one - raw;
  return Angle::from_raw(static_cast<std::uint32_t>(y < 0 ? -raw : raw));
}

}  // namespace tickline
