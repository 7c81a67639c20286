#pragma once

#include <algorithm>
#include <span>
#include <tickline/ids.hpp>

#include "base/time.hpp"

namespace tickline {

/// When a room's ticks are due. Deadlines are absolute, so time spent in a tick never adds up to drift.
class TickSchedule {
 public:
  /// Rooms tick in up to this many groups, spread over a tick's length, so that a busy core still starts each on time.
  static constexpr int phases = 4;
  /// After a longer stall, the ticks beyond this are put off rather than rushed.
  static constexpr Duration max_catch_up = 250ms;

  /// For a new room, given the seats in each phase. Each wake-up starts with cold caches, so rooms share one until it
  /// would take about a quarter of a tick.
  static int phase_for(std::span<const int> seats, int capacity) {
    constexpr int seats_per_phase = 256;
    const auto roomy = std::ranges::find_if(seats, [&](int taken) { return taken + capacity <= seats_per_phase; });
    return static_cast<int>((roomy != seats.end() ? roomy : std::ranges::min_element(seats)) - seats.begin());
  }

  /// Rooms with the same `epoch`, rate and phase have the same deadlines. `next` is due within a tick from `now`.
  TickSchedule(int rate, int phase, TimePoint epoch, TickNumber next, TimePoint now)
      : rate_(rate), phase_(phase), epoch_(epoch + Duration(1s) * phase / (phases * rate)) {
    periods_before_ = periods_until(now) + 1 - next;
  }

  int rate() const { return rate_; }
  int phase() const { return phase_; }

  TimePoint due(TickNumber tick) const {
    const std::int64_t periods = periods_before_ + tick;
    return epoch_ + std::chrono::seconds(periods / rate_) + Duration(1s) * (periods % rate_) / rate_;
  }

  /// The room's clock: tick n is due at position n.
  double position(TimePoint now) const {
    return to_seconds(now - epoch_) * rate_ - static_cast<double>(periods_before_);
  }

  /// Puts off all ticks from `next` on, if it is too far overdue. Returns by how many ticks.
  std::int64_t bound_catch_up(TickNumber next, TimePoint now) {
    const std::int64_t excess = std::max<std::int64_t>(periods_until(now - max_catch_up) - periods_before_ - next, 0);
    periods_before_ += excess;
    return excess;
  }

 private:
  std::int64_t periods_until(TimePoint time) const {
    const auto whole = std::chrono::floor<std::chrono::seconds>(time - epoch_);
    return whole.count() * rate_ + (time - epoch_ - whole) * rate_ / 1s;
  }

  int rate_;
  int phase_;
  TimePoint epoch_;
  /// Tick lengths from the epoch to tick 0.
  std::int64_t periods_before_ = 0;
};

}  // namespace tickline
