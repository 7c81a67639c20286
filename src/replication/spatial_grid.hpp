#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <tickline/detail/field.hpp>
#include <vector>

namespace tickline {

using detail::Point;

inline double squared_distance(const Point& a, const Point& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

/// Finds the points near a place. Its cells wrap around, so its size follows the number of points and not how far
/// they spread.
class SpatialGrid {
 public:
  /// No coordinate is further from 0.
  static constexpr double max_coordinate = 1e12;

  struct Item {
    Point point{};
    std::uint32_t id = 0;
  };

  /// `radius` is above 0.
  void build(std::span<const Item> items, double radius);

  /// Calls `visit(id)` once for each point within the radius of `centre`.
  void for_each_near(const Point& centre, auto&& visit) const {
    std::array<std::int64_t, 3> first{};
    std::array<std::int64_t, 3> last{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      first[axis] = std::max(cell_of(centre[axis] - radius_), least_[axis]);
      last[axis] = std::min(cell_of(centre[axis] + radius_), greatest_[axis]);
    }
    for (std::int64_t z = first[2]; z <= last[2]; ++z) {
      for (std::int64_t y = first[1]; y <= last[1]; ++y) {
        for (std::int64_t x = first[0]; x <= last[0]; ++x) visit_bucket(bucket_of({x, y, z}), centre, visit);
      }
    }
  }

 private:
  using Cell = std::array<std::int64_t, 3>;

  std::int64_t cell_of(double coordinate) const {
    return static_cast<std::int64_t>(std::floor(coordinate * cells_per_unit_));
  }
  std::size_t bucket_of(const Cell& cell) const {
    const auto wrapped = [&](std::size_t axis) { return static_cast<std::size_t>(cell[axis]) & (sizes_[axis] - 1); };
    return (wrapped(2) * sizes_[1] + wrapped(1)) * sizes_[0] + wrapped(0);
  }
  void visit_bucket(std::size_t bucket, const Point& centre, auto& visit) const {
    for (std::uint32_t i = starts_[bucket]; i < starts_[bucket + 1]; ++i) {
      if (squared_distance(sorted_[i].point, centre) <= radius_ * radius_) visit(sorted_[i].id);
    }
  }
  void choose_sizes(std::size_t item_count);

  double radius_ = 1;
  double cells_per_unit_ = 1;
  /// The box of cells that hold points. It is empty while `least_` is the greater.
  Cell least_{1, 1, 1};
  Cell greatest_{};
  /// Powers of two.
  std::array<std::size_t, 3> sizes_{1, 1, 1};
  std::vector<Cell> cells_;
  /// By bucket, where its items start in `sorted_`.
  std::vector<std::uint32_t> starts_;
  std::vector<Item> sorted_;
};

}  // namespace tickline
