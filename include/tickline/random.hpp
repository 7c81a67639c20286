#pragma once

#include <cstdint>
#include <tickline/angle.hpp>
#include <tickline/fixed.hpp>

namespace tickline {

/// A seeded source that gives the same values on every machine (SplitMix64). It is not for secrets.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() {
    state_ += 0x9e3779b97f4a7c15;
    std::uint64_t mixed = (state_ ^ state_ >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

  /// From `low` to `high`, both included.
  constexpr int integer(int low, int high) { return static_cast<int>(between(low, high)); }
  constexpr Fixed number(Fixed low, Fixed high) { return Fixed::from_raw(between(low.raw(), high.raw())); }
  constexpr Angle angle() { return Angle::from_raw(static_cast<std::uint32_t>(next())); }
  constexpr bool chance(Fixed probability) { return between(0, Fixed::raw_one - 1) < probability.raw(); }

 private:
  constexpr std::int64_t between(std::int64_t low, std::int64_t high) {
    const detail::Wide choices = high > low ? detail::Wide{high} - low + 1 : 1;
    return static_cast<std::int64_t>(low + (choices * (next() >> 2) >> 62));
  }

  std::uint64_t state_;
};

}  // namespace tickline
