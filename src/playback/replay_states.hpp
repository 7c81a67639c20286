#pragma once

#include "log/reader.hpp"

namespace tickline {

/// A replay's own checksums of the last whole seconds, for which a relay's log has its players' only later.
class RecentChecksums {
 public:
  void add(TickNumber tick, std::uint64_t value);
  std::optional<std::uint64_t> find(TickNumber tick) const;

 private:
  struct Entry {
    TickNumber tick = -1;
    std::uint64_t value = 0;
  };

  std::array<Entry, 8> entries_{};
  std::size_t count_ = 0;
};

/// All that a replay needs to go on from a tick that it has run.
struct ReplayState {
  TickNumber tick = 0;
  /// It stands just behind that tick, and holds nothing unread.
  LogReader reader;
  RecentChecksums checksums;
  Buffer game;
};

/// The states that a replay can go back to. They are evenly spaced, and thin out to stay within the limits.
class ReplayStates {
 public:
  static constexpr std::size_t max_states = 128;
  static constexpr std::size_t max_bytes = 64UL << 20;

  /// `first` is never dropped. At first one is wanted every `interval` ticks after it.
  ReplayStates(ReplayState first, TickNumber interval);

  bool wants(TickNumber tick) const;
  void add(ReplayState state);
  /// The last that is not after `tick`, or else the first.
  const ReplayState& nearest(TickNumber tick) const;
  std::size_t size() const { return states_.size(); }

 private:
  bool is_due(TickNumber tick) const { return (tick - first_tick_) % interval_ == 0; }
  std::size_t bytes() const;

  TickNumber first_tick_;
  TickNumber interval_;
  /// In order.
  std::vector<ReplayState> states_;
};

}  // namespace tickline
