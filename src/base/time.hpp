#pragma once

#include <chrono>

namespace tickline {

using Duration = std::chrono::nanoseconds;
/// Monotonic time. The core is always told it; a simulation makes it up.
using TimePoint = std::chrono::time_point<std::chrono::steady_clock, Duration>;

using namespace std::chrono_literals;

constexpr double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
constexpr double to_milliseconds(Duration duration) { return to_seconds(duration) * 1000; }
constexpr Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace tickline
