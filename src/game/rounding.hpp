#pragma once

#include <cmath>
#include <cstdint>

#ifdef __FAST_MATH__
#error "Both ends must round alike to decode snapshots: build Tickline's core with -fno-fast-math"
#endif

namespace tickline {

/// Halves round away from zero. `value` is finite and fits. Unlike llround, this is never a library call.
inline std::int64_t nearest_integer(double value) {
  return static_cast<std::int64_t>(value + std::copysign(0.5, value));
}

}  // namespace tickline
