#pragma once

#include <tickline/angle.hpp>
#include <tickline/fixed.hpp>

namespace tickline {

struct Vec2 {
  Fixed x, y;

  friend constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Vec2 operator-(Vec2 a) { return {-a.x, -a.y}; }
  friend constexpr Vec2 operator*(Vec2 a, Fixed scale) { return {a.x * scale, a.y * scale}; }
  friend constexpr Vec2 operator/(Vec2 a, Fixed scale) { return {a.x / scale, a.y / scale}; }
  constexpr Vec2& operator+=(Vec2 other) { return *this = *this + other; }
  constexpr Vec2& operator-=(Vec2 other) { return *this = *this - other; }
  friend constexpr bool operator==(Vec2, Vec2) = default;
};

struct Vec3 {
  Fixed x, y, z;

  friend constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend constexpr Vec3 operator*(Vec3 a, Fixed scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
  friend constexpr Vec3 operator/(Vec3 a, Fixed scale) { return {a.x / scale, a.y / scale, a.z / scale}; }
  constexpr Vec3& operator+=(Vec3 other) { return *this = *this + other; }
  constexpr Vec3& operator-=(Vec3 other) { return *this = *this - other; }
  friend constexpr bool operator==(Vec3, Vec3) = default;
};

constexpr Fixed dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
constexpr Fixed dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Fixed cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
constexpr Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

inline Fixed length(Vec3 v) {
  // Squares are summed unrounded, so short vectors keep their precision. The cap keeps the sum within 128 bits.
  const auto square = [](Fixed part) {
    const detail::Wide raw = std::min(abs(part).raw(), std::int64_t{1} << 62);
    return raw * raw;
  };
  return Fixed::from_raw(detail::square_root(square(v.x) + square(v.y) + square(v.z)));
}
inline Fixed length(Vec2 v) { return length(Vec3{v.x, v.y, 0}); }

/// Of length 1, or zero for the zero vector.
inline Vec2 normalized(Vec2 v) { return v / length(v); }
inline Vec3 normalized(Vec3 v) { return v / length(v); }

constexpr Vec2 direction(Angle angle) { return {cos(angle), sin(angle)}; }

/// A rotation.
struct Quat {
  Fixed x, y, z, w = 1;

  /// `axis` has length 1.
  static constexpr Quat around(Vec3 axis, Angle angle) {
    const Vec3 part = axis * sin(angle.half());
    return {part.x, part.y, part.z, cos(angle.half())};
  }

  /// Rotates by `b`, then by `a`.
  friend constexpr Quat operator*(Quat a, Quat b) {
    const Vec3 u{a.x, a.y, a.z};
    const Vec3 v{b.x, b.y, b.z};
    const Vec3 part = v * a.w + u * b.w + cross(u, v);
    return {part.x, part.y, part.z, a.w * b.w - dot(u, v)};
  }
  friend constexpr Vec3 operator*(Quat q, Vec3 v) {
    const Vec3 axis{q.x, q.y, q.z};
    const Vec3 twice = cross(axis, v) * 2;
    return v + twice * q.w + cross(axis, twice);
  }
  friend constexpr bool operator==(Quat, Quat) = default;
};

// For games that keep floats, with maths of their own.

struct Vec2f {
  float x = 0, y = 0;
};

struct Vec3f {
  float x = 0, y = 0, z = 0;
};

struct Quatf {
  float x = 0, y = 0, z = 0, w = 1;
};

}  // namespace tickline
