#include "replication/baseline.hpp"

#include <algorithm>
#include <bit>

#include "base/bits.hpp"

namespace tickline {
namespace {

/// The distance from bit 0 to the first set bit at least `wanted` away, or else to a nearer one; 0 if there is none.
unsigned gap_in(std::uint64_t mask, unsigned wanted) {
  mask &= low_bits(Baseline::max_gap + 1);
  if (mask >> wanted != 0) return wanted + static_cast<unsigned>(std::countr_zero(mask >> wanted));
  return mask == 0 ? 0 : bits_for(mask) - 1;
}

}  // namespace

Baseline HeldTicks::baseline_for(TickNumber tick) const {
  if (mask_ == 0 || tick <= newest_ || tick - newest_ >= history_ticks) return {};
  const auto age = static_cast<unsigned>(tick - newest_);
  const std::uint64_t remembered = mask_ & low_bits(static_cast<unsigned>(history_ticks) - age);
  // Speed and acceleration are differences of rounded values. A longer span averages the rounding out, which matters
  // more the further ahead they are carried.
  const unsigned span = age < 3 ? 2 : 3;
  const unsigned second = gap_in(remembered, span);
  return {age, second, second == 0 ? 0 : gap_in(remembered >> second, span)};
}

}  // namespace tickline
