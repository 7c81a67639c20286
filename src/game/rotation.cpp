#include "game/rotation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "game/rounding.hpp"

namespace tickline {
namespace {

using Three = std::array<std::int64_t, 3>;

/// What 1 is in lane steps: a sent part is at most 1/√2.
std::int64_t unit_of(unsigned bits) {
  return static_cast<std::int64_t>(static_cast<double>(rotation_limit(bits)) * std::numbers::sqrt2);
}

Three centred(const std::uint32_t* lanes, unsigned bits) {
  const std::int64_t limit = rotation_limit(bits);
  return {lanes[1] - limit, lanes[2] - limit, lanes[3] - limit};
}

std::int64_t left_out_squared(const Three& sent, unsigned bits) {
  const std::int64_t unit = unit_of(bits);
  return unit * unit - sent[0] * sent[0] - sent[1] * sent[1] - sent[2] * sent[2];
}

std::int64_t& largest_of(Three& sent) {
  return *std::ranges::max_element(sent, {}, [](std::int64_t part) { return std::abs(part); });
}

/// Half a step of lead survives being stored as Fixed or float, so the index can't flip on a second rounding.
bool left_out_leads(Three sent, unsigned bits) {
  const std::int64_t doubled = 2 * std::abs(largest_of(sent)) + 1;
  return 4 * left_out_squared(sent, bits) >= doubled * doubled;
}

std::array<double, 4> in_steps(const std::uint32_t* lanes, unsigned bits) {
  const Three sent = centred(lanes, bits);
  const double left_out = std::sqrt(static_cast<double>(std::max<std::int64_t>(left_out_squared(sent, bits), 0)));
  std::array<double, 4> parts{};
  for (std::uint32_t i = 0, next = 0; i < 4; ++i) {
    parts[i] = i == lanes[0] % 4 ? left_out : static_cast<double>(sent[next++]);
  }
  return parts;
}

Three without(const double* parts, std::uint32_t index, double scale) {
  Three sent{};
  const double signed_scale = parts[index] < 0 ? -scale : scale;
  for (std::uint32_t i = 0, next = 0; i < 4; ++i) {
    if (i != index) sent[next++] = nearest_integer(parts[i] * signed_scale);
  }
  return sent;
}

}  // namespace

void quantize_rotation(const double* parts, unsigned bits, std::uint32_t* lanes) {
  const double norm = std::sqrt(parts[0] * parts[0] + parts[1] * parts[1] + parts[2] * parts[2] + parts[3] * parts[3]);
  Three sent{};
  std::uint32_t index = 3;
  if (std::isfinite(norm) && norm > 1e-9) {
    for (std::uint32_t i = 0; i < 3; ++i) {
      if (std::abs(parts[i]) > std::abs(parts[index])) index = i;
    }
    sent = without(parts, index, static_cast<double>(unit_of(bits)) / norm);
    while (!left_out_leads(sent, bits)) {
      std::int64_t& largest = largest_of(sent);
      largest += largest < 0 ? 1 : -1;
    }
  }
  lanes[0] = index;
  for (std::size_t i = 0; i < 3; ++i) lanes[i + 1] = static_cast<std::uint32_t>(sent[i] + rotation_limit(bits));
}

void dequantize_rotation(const std::uint32_t* lanes, unsigned bits, double* parts) {
  const auto unit = static_cast<double>(unit_of(bits));
  std::ranges::transform(in_steps(lanes, bits), parts, [unit](double steps) { return steps / unit; });
}

bool is_canonical_rotation(const std::uint32_t* lanes, unsigned bits) {
  return left_out_leads(centred(lanes, bits), bits);
}

Three reindex_rotation(const std::uint32_t* lanes, unsigned bits, std::uint32_t index) {
  Three sent = without(in_steps(lanes, bits).data(), index, 1);
  for (std::int64_t& part : sent) part += rotation_limit(bits);
  return sent;
}

}  // namespace tickline
