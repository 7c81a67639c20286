#pragma once

#include "log/cursor.hpp"

namespace tickline {

struct PlayerVerdict {
  PublicKey key{};
  /// The last that the key had.
  Seat seat = Seat::none;
  /// 0 if the player never vouched.
  TickNumber vouched_to = 0;
  /// Ticks with controls or a command in the player's name, and those of them that no vouch covers.
  std::uint64_t ticks_played = 0;
  std::uint64_t ticks_unvouched = 0;
};

struct LogVerdict {
  LogHeader header;
  TickNumber last_tick = 0;
  /// What follows the last head is signed by nobody.
  TickNumber signed_to = 0;
  /// Without it, the match went on, or the log has lost its end.
  std::optional<EndReason> end;
  /// In the order of their first join.
  std::vector<PlayerVerdict> players;
};

/// Checks every record, the chain, the server's signatures and the players'. A failure names the place.
Result<LogVerdict> verify_log(LogSource& log, const Crypto& crypto);

}  // namespace tickline
