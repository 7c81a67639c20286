#pragma once

#include "sim/authoritative.hpp"

namespace tickline {

/// A peer-to-peer match has no use for `limits`, and `start_tick` moves only the numbers that the game sees.
struct P2PRun : AuthoritativeRun {
  int input_delay = 0;
  int prediction_window = 8;
};

struct P2PReport {
  /// Confirmed by every peer that was not dropped.
  TickNumber ticks = 0;
  /// One for each peer and confirmed frame.
  std::uint64_t states_compared = 0;
  std::uint64_t mismatches = 0;
  std::string first_mismatch;
  /// Why the run ended early, if it did.
  std::string breakdown;
  std::uint64_t final_checksum = 0;
  /// Frames that had to wait for inputs, on the peer that had the most.
  std::uint64_t stalled_ticks = 0;
  /// That any one frame waited.
  Duration longest_stall{};
  /// These are means over the peers that were not dropped, from the first frame on. Lost packets count.
  double bytes_down_per_client_s = 0;
  double wire_bytes_per_peer_s = 0;
  double packets_per_peer_s = 0;
  double resimulated_per_tick = 0;
};

/// Real sessions, one for each player, in virtual time. Each frame that one confirms is compared with a plain run of
/// the confirmed inputs. The same run always gives the same report.
Result<P2PReport> simulate_p2p(const P2PRun& run);

}  // namespace tickline
