#include "cli/update_meter.hpp"

#include <gtest/gtest.h>

namespace tickline::cli {
namespace {

TimePoint at(double seconds) { return TimePoint(from_seconds(seconds)); }

TEST(UpdateMeter, FindsTheTickRateThroughJitterAndSkippedSnapshots) {
  UpdateMeter meter;
  EXPECT_FALSE(meter.ticks_per_second());
  for (int tick = 0; tick < 600; tick += 2)
    meter.add(1, (TickNumber{1} << 40) + tick, at(tick / 60.0 + tick % 7 * 0.003));
  EXPECT_EQ(meter.updates(), 300);
  EXPECT_NEAR(*meter.ticks_per_second(), 60, 0.01);
}

TEST(UpdateMeter, ARestartedServerIsAGapAndNoChangeOfRate) {
  UpdateMeter meter;
  for (int tick = 0; tick <= 60; ++tick) meter.add(1, 5000 + tick, at(tick / 60.0));
  for (int tick = 0; tick <= 60; ++tick) meter.add(2, tick, at(3 + tick / 60.0));
  EXPECT_NEAR(*meter.ticks_per_second(), 60, 0.001);
  EXPECT_EQ(meter.longest_gap(at(4)), 2s);
  EXPECT_EQ(meter.longest_gap(at(9)), 5s);
}

}  // namespace
}  // namespace tickline::cli
