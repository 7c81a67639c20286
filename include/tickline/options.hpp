#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <tickline/fixed.hpp>

// What may follow the member in a call to `field`. On an array or a vector, an option applies to each part.

namespace tickline {
namespace detail {

template <class Number>
constexpr double as_double(Number number) {
  if constexpr (std::same_as<Number, Fixed>) {
    return number.to_double();
  } else {
    return static_cast<double>(number);
  }
}

struct Interpolated {};
struct Once {};

}  // namespace detail

/// The least and the greatest value of a number. Values outside are clamped after each step.
struct Range {
  constexpr Range(auto least, auto greatest) : min(detail::as_double(least)), max(detail::as_double(greatest)) {}
  double min;
  double max;
};

/// The step that a number is rounded to. Without it a `Fixed` is exact, and a float has steps of 1/1024.
struct Precision {
  explicit constexpr Precision(auto size) : step(detail::as_double(size)) {}
  double step;
};

/// The bits of an angle (2 to 32, default 12), or of each of a quaternion's three sent parts (6 to 14, default 10).
struct Bits {
  int count;
};

/// The names of an enum's values, which count from 0.
template <std::size_t Count>
struct Names {
  explicit constexpr Names(const auto&... each) : names{std::string_view(each)...} {}
  std::array<std::string_view, Count> names;
};
template <class... Each>
Names(const Each&...) -> Names<sizeof...(Each)>;

/// Clients blend the field between snapshots, where otherwise it would change in steps.
inline constexpr detail::Interpolated interpolated;

/// For an input: a press counts on one tick. It is not repeated when inputs are late, and not lost either.
inline constexpr detail::Once once;

}  // namespace tickline
