#include "replication/blend.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace tickline {
namespace {

using Rotation = std::array<double, 4>;

Rotation multiply(const Rotation& a, const Rotation& b) {
  return {a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1], a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
          a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0], a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]};
}

double wrap(double radians) { return std::remainder(radians, 2 * std::numbers::pi); }

void rotate(const double* change, double share, double* rotation) {
  const double signed_share = change[3] < 0 ? -share : share;
  const Rotation part{change[0] * signed_share, change[1] * signed_share, change[2] * signed_share,
                      1 - share + change[3] * signed_share};
  const Rotation turned = multiply(part, {rotation[0], rotation[1], rotation[2], rotation[3]});
  const double norm =
      std::sqrt(turned[0] * turned[0] + turned[1] * turned[1] + turned[2] * turned[2] + turned[3] * turned[3]);
  std::ranges::transform(turned, rotation, [norm](double each) { return each / norm; });
}

}  // namespace

void find_change(const Layout& layout, const double* from, const double* to, double* change) {
  for (const Leaf& leaf : layout.leaves()) {
    if (!leaf.interpolated) continue;
    const std::size_t i = leaf.first_lane;
    if (leaf.kind == Kind::quaternion) {
      const Rotation undo{-from[i], -from[i + 1], -from[i + 2], from[i + 3]};
      std::ranges::copy(multiply({to[i], to[i + 1], to[i + 2], to[i + 3]}, undo), change + i);
    } else {
      change[i] = leaf.kind == Kind::angle ? wrap(to[i] - from[i]) : to[i] - from[i];
    }
  }
}

void apply_change(const Layout& layout, const double* change, double share, double* values) {
  for (const Leaf& leaf : layout.leaves()) {
    if (!leaf.interpolated) continue;
    const std::size_t i = leaf.first_lane;
    const double moved = values[i] + change[i] * share;
    if (leaf.kind == Kind::quaternion) {
      rotate(change + i, share, values + i);
    } else if (leaf.kind == Kind::angle) {
      values[i] = wrap(moved);
    } else if (leaf.kind == Kind::number || leaf.kind == Kind::integer) {
      values[i] =
          std::clamp(moved, static_cast<double>(leaf.min) * leaf.step, static_cast<double>(leaf.max) * leaf.step);
    }
  }
}

bool is_jump(const Section& section, const std::uint32_t* from, const std::uint32_t* to) {
  if (from[section.identity_lane()] != to[section.identity_lane()]) return true;
  if (section.filtered && from[section.index_lane()] != to[section.index_lane()]) return true;
  if (from[section.jumps_lane()] != to[section.jumps_lane()]) return true;
  return std::ranges::any_of(section.layout.leaves(), [&](const Leaf& leaf) {
    const std::int64_t distance = std::abs(std::int64_t{to[leaf.first_lane]} - from[leaf.first_lane]);
    return leaf.interpolated && leaf.kind == Kind::number && 4 * distance > leaf.max - leaf.min;
  });
}

void RowBlender::blend(const Section& section, const std::uint32_t* row, const std::uint32_t* later, double share,
                       double* values) {
  section.layout.dequantize(row, values);
  if (later == nullptr || share <= 0 || is_jump(section, row, later)) return;
  later_.resize(section.layout.value_count());
  change_.resize(later_.size());
  section.layout.dequantize(later, later_.data());
  find_change(section.layout, values, later_.data(), change_.data());
  apply_change(section.layout, change_.data(), share, values);
}

bool interpolated_fields_differ(const Layout& layout, const std::uint32_t* a, const std::uint32_t* b) {
  return std::ranges::any_of(layout.leaves(), [&](const Leaf& leaf) {
    return leaf.interpolated &&
           !std::equal(a + leaf.first_lane, a + leaf.first_lane + leaf.lane_count, b + leaf.first_lane);
  });
}

}  // namespace tickline
