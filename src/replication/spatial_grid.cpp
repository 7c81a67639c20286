#include "replication/spatial_grid.hpp"

#include <bit>
#include <limits>
#include <numeric>

namespace tickline {
namespace {

/// A search spans three cells on an axis, or four by rounding, and must not meet a bucket twice.
constexpr std::size_t least_wrap = 8;
/// Keeps cell numbers far from overflow.
constexpr double least_cell = 1e-3;

}  // namespace

void SpatialGrid::build(std::span<const Item> items, double radius) {
  radius_ = radius;
  cells_per_unit_ = 1 / std::max(radius, least_cell);
  least_.fill(std::numeric_limits<std::int64_t>::max());
  greatest_.fill(std::numeric_limits<std::int64_t>::min());
  cells_.resize(items.size());
  sorted_.resize(items.size());
  if (items.empty()) return;
  for (std::size_t i = 0; i < items.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      cells_[i][axis] = cell_of(items[i].point[axis]);
      least_[axis] = std::min(least_[axis], cells_[i][axis]);
      greatest_[axis] = std::max(greatest_[axis], cells_[i][axis]);
    }
  }
  choose_sizes(items.size());

  starts_.assign(sizes_[0] * sizes_[1] * sizes_[2] + 1, 0);
  for (const Cell& cell : cells_) ++starts_[bucket_of(cell)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::size_t i = items.size(); i-- > 0;) sorted_[--starts_[bucket_of(cells_[i])]] = items[i];
}

void SpatialGrid::choose_sizes(std::size_t item_count) {
  const std::uint64_t most_buckets = std::max(4 * item_count, least_wrap * least_wrap * least_wrap);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto extent = static_cast<std::uint64_t>(greatest_[axis] - least_[axis]) + 1;
    sizes_[axis] = static_cast<std::size_t>(std::bit_ceil(std::min(extent, most_buckets)));
  }
  while (std::uint64_t{sizes_[0]} * sizes_[1] * sizes_[2] > most_buckets) *std::ranges::max_element(sizes_) /= 2;
}

}  // namespace tickline
