#pragma once

#include "sim/authoritative.hpp"

namespace tickline {

/// The run's log and checksums are held in memory.
inline constexpr TickNumber max_simulated_relay_ticks = 1'000'000;

struct RelayReport {
  /// Sealed by the relay.
  TickNumber ticks = 0;
  /// Confirmed ticks of all clients, each checked against a plain run of the log.
  std::uint64_t states_compared = 0;
  std::uint64_t mismatches = 0;
  std::string first_mismatch;
  std::uint64_t decode_errors = 0;
  std::uint64_t final_checksum = 0;
  /// Frames in which a connected client's state stood at its limit of prediction, for the client with the most.
  std::uint64_t stalled_ticks = 0;
  /// Payload, lost packets included, over the time that each client was seated.
  double bytes_down_per_client_s = 0;
  double bytes_up_per_client_s = 0;
  std::uint64_t inputs_replaced = 0;
  double resimulated_per_tick = 0;
  /// At the end.
  std::size_t clients_connected = 0;
  std::uint64_t log_bytes = 0;
};

/// One session and its players over a datagram network, in virtual time. The same run always gives the same report.
Result<RelayReport> simulate_relay(const AuthoritativeRun& run);

}  // namespace tickline
