#pragma once

#include <cstddef>
#include <cstdint>

namespace tickline::bench {

struct CrowdSize {
  int players = 0;
  int animals = 0;
  /// In metres: of the field, and of the square in its middle where the players are.
  int side = 0;
  int players_side = 0;
};

struct CrowdCost {
  /// Means over clients and ticks.
  double entities_seen = 0;
  double bytes_per_client_s = 0;
  /// Server CPU for the step, the history and the grid.
  double world_us_per_tick = 0;
  /// Server CPU for reading a client's input, choosing what it sees and writing its snapshot.
  double us_per_client_tick = 0;
  std::uint64_t states_compared = 0;
  std::uint64_t mismatches = 0;
};

/// Runs a real node and real clients in one thread, at 60 Hz in virtual time, over datagrams with a round trip of
/// 100 ms. Only the node is timed.
CrowdCost measure_crowd(const CrowdSize& size, int ticks);

}  // namespace tickline::bench
