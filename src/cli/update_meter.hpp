#pragma once

#include <optional>
#include <tickline/ids.hpp>

#include "base/time.hpp"

namespace tickline::cli {

/// Times the snapshots that reach one client, from `start` on.
class UpdateMeter {
 public:
  explicit UpdateMeter(TimePoint start = {}) : start_(start), last_at_(start) {}

  /// Ticks of different sessions are not compared, since a restarted server counts afresh.
  /// Returns the gap since the last update, or since the start.
  Duration add(std::uint64_t session, TickNumber tick, TimePoint now);

  std::uint64_t updates() const { return updates_; }
  /// A gap that is still open counts.
  Duration longest_gap(TimePoint now) const { return std::max(longest_gap_, now - last_at_); }
  /// From a least-squares line through all arrivals, which one late packet at either end hardly moves.
  std::optional<double> ticks_per_second() const;

 private:
  struct Session {
    std::uint64_t id = 0;
    TickNumber first_tick = 0;
    double count = 0;
    double mean_tick = 0;
    double mean_seconds = 0;
  };

  TimePoint start_;
  TimePoint last_at_;
  Duration longest_gap_{};
  std::uint64_t updates_ = 0;
  Session session_;
  /// Sums of products of deviations from each session's means.
  double tick_by_tick_ = 0;
  double tick_by_seconds_ = 0;
};

}  // namespace tickline::cli
