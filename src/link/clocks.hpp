#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "base/time.hpp"
#include "link/messages.hpp"

// A client runs two clocks in the room's ticks: one ahead of the server for its inputs, and one behind for drawing.

namespace tickline {

/// Local time in ticks, plus an offset that eases towards a target.
class SlewedClock {
 public:
  SlewedClock(double tick_rate, TimePoint now) : rate_(tick_rate), origin_(now), updated_(now) {}

  double ticks(Duration duration) const { return to_seconds(duration) * rate_; }
  double local(TimePoint now) const { return ticks(now - origin_); }
  double offset() const { return offset_; }
  double target() const { return target_; }

  /// Jumps when easing would take too long, and says so.
  bool aim_at(double target);
  void jump_to(double target) { offset_ = target_ = target; }
  /// The position at `now`, having run at most `faster` or `slower` as a fraction of its speed.
  double advance(TimePoint now, double faster, double slower);

  static constexpr Duration jump_threshold = 400ms;

 private:
  double rate_;
  TimePoint origin_;
  TimePoint updated_;
  double offset_ = 0;
  double target_ = 0;
};

/// Says which tick to make an input for, so that it reaches the server just before it is used.
class InputClock {
 public:
  /// A packet sent at `sent_at` found the room at `position`.
  InputClock(double tick_rate, TimePoint sent_at, double position);

  void handle_pong(const Pong& pong, TimePoint sent_at);
  /// The input for `tick` goes out at the time of the last `advance`.
  void note_sent(TickNumber tick) { sent_[slot_of(tick)] = {tick, frame_before_}; }

  double advance(TimePoint now);
  /// Whether the clock has jumped since the last call. A new clock has.
  bool poll_jumped() { return std::exchange(jumped_, false); }

 private:
  struct Sent {
    TickNumber tick = -1;
    /// The local time of the frame before. At worst an input falls due just after a frame, so its delay is counted
    /// from there. Its real wait would mislead when frames and ticks keep step.
    double since = 0;
  };

  std::size_t slot_of(TickNumber tick) const { return static_cast<std::size_t>(tick) % sent_.size(); }
  void add_sample(double needed_offset);

  SlewedClock clock_;
  bool jumped_ = true;
  double frame_ = 0;
  double frame_before_ = 0;
  std::array<Sent, 512> sent_;
  /// The offsets that would have been just enough, each for one pong's worth of inputs.
  std::array<double, 15> samples_{};
  std::size_t sample_count_ = 0;
};

/// Says which tick to draw, far enough behind the snapshots that the next one is nearly always in.
class RenderClock {
 public:
  RenderClock(double tick_rate, TimePoint now) : clock_(tick_rate, now) {}

  /// For the first packet of each newer tick.
  void handle_snapshot(TickNumber tick, TimePoint now);
  double advance(TimePoint now);
  /// How far it runs behind snapshots that come on time.
  double delay_ticks() const { return delay_ticks_; }

 private:
  struct Arrival {
    double local = 0;
    /// The greatest offset with which the view would not have run out before this snapshot.
    double affordable = 0;
    /// The offset at which the view would be level with this snapshot.
    double level = 0;
  };

  void retarget();

  SlewedClock clock_;
  std::array<Arrival, 128> arrivals_;
  std::size_t arrival_count_ = 0;
  std::size_t targeted_count_ = 0;
  TickNumber newest_ = 0;
  double delay_ticks_ = 0;
};

}  // namespace tickline
