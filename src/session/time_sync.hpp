#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "base/time.hpp"

namespace tickline::rollback {

/// How far this machine runs ahead of one other. Each side measures its lead over the other's frame as that arrives.
/// Both leads include the way there, so half their difference is the true one, with no clock in common.
class LeadMeter {
 public:
  void add_sample(double lead);
  void set_remote(double lead) { remote_ = lead; }

  /// The least of the recent samples, since a late packet can only make one larger.
  std::optional<double> local() const { return local_; }
  double remote() const { return remote_.value_or(0); }
  double frames_ahead() const { return local_ && remote_ ? (*local_ - *remote_) / 2 : 0; }

 private:
  std::array<double, 24> samples_{};
  std::size_t count_ = 0;
  std::optional<double> local_;
  std::optional<double> remote_;
};

/// How much of the time between two polls this process must have been stopped. That says nothing of other machines.
inline Duration own_stall(TimePoint polled_at, TimePoint now, Duration frame_period) {
  return now - polled_at > std::max<Duration>(250ms, 2 * frame_period) ? now - polled_at - 50ms : Duration{};
}

/// Says when the next frame is due.
class Pacer {
 public:
  explicit Pacer(int frame_rate) : period_(Duration(1s) / frame_rate) {}

  Duration period() const { return period_; }
  TimePoint due_at() const { return std::max(due_at_, retry_at_); }
  /// No frame can run yet, and none is owed for the wait.
  void hold(TimePoint now) { due_at_ = now + period_; }
  void start(TimePoint now) { due_at_ = now; }
  /// The frame is still owed.
  void note_stall(TimePoint now);
  void note_frame(double frames_ahead, TimePoint now);

 private:
  Duration period_;
  TimePoint due_at_;
  TimePoint retry_at_;
  bool slowing_ = false;
};

}  // namespace tickline::rollback
