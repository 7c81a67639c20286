#pragma once

#include <tickline/rollback/network.hpp>
#include <utility>
#include <vector>

namespace tickline::rollback {

class EventQueue {
 public:
  static constexpr std::size_t max_unread = 1024;

  /// So that the odd event in steady play allocates nothing.
  EventQueue() { events_.reserve(max_players); }

  void add(Event event) {
    if (events_.size() == max_unread) events_.erase(events_.begin());
    events_.push_back(std::move(event));
  }

  std::optional<Event> poll() {
    if (events_.empty()) return std::nullopt;
    std::optional<Event> event(std::move(events_.front()));
    events_.erase(events_.begin());
    return event;
  }

 private:
  std::vector<Event> events_;
};

/// What a game has been told of one link, so that each change is told once.
class Announcer {
 public:
  static constexpr int steps = 3;

  /// `tell` is given each event, without its handle. `step` is from 0 to `steps`.
  void note_step(int step, auto&& tell) {
    for (; step_ < step; ++step_) {
      tell(Event{.kind = EventKind::synchronizing, .progress = static_cast<double>(step_ + 1) / steps});
      if (step_ + 1 == steps) tell(Event{.kind = EventKind::synchronized, .progress = 1});
    }
  }

  void note_interrupted(bool interrupted, FrameNumber frame, auto&& tell) {
    if (std::exchange(interrupted_, interrupted) == interrupted) return;
    tell(Event{.kind = interrupted ? EventKind::interrupted : EventKind::resumed, .frame = frame});
  }

  bool synchronized() const { return step_ == steps; }

 private:
  int step_ = 0;
  bool interrupted_ = false;
};

}  // namespace tickline::rollback
