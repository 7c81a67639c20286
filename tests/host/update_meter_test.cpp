#include "cli/update_meter.hpp"

#include <gtest/gtest.h>

#include "cli/gap_histogram.hpp"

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

TEST(GapHistogram, GivesPercentilesAndTheShareOfLongGaps) {
  GapHistogram gaps;
  EXPECT_EQ(gaps.percentile(0.5), 0s);
  EXPECT_EQ(gaps.share_over(100ms), 0);
  for (int count = 0; count < 97; ++count) gaps.add(16667us);
  for (const Duration gap : {Duration(100ms), Duration(250ms), Duration(1h)}) gaps.add(gap);
  EXPECT_EQ(gaps.percentile(0.5), 16700us);
  EXPECT_EQ(gaps.percentile(0.99), 250ms);
  EXPECT_EQ(gaps.percentile(1), 10s);
  EXPECT_EQ(gaps.share_over(100ms), 0.02);
}

}  // namespace
}  // namespace tickline::cli
