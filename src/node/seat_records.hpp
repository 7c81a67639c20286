#pragma once

#include <map>

#include "node/player.hpp"

// A room's seats in its log: whole in a checkpoint, and their changes in notes. docs/recovery.md describes the bytes.

namespace tickline {

/// What outlives a server of a `Player`.
struct SavedSeat {
  PublicKey key{};
  std::uint64_t session = 0;
  bool rejoining = false;
  bool leaving = false;
  std::optional<ResumeLimit> resume_limit;
  /// Of this session, refused ones included.
  std::uint64_t commands_run = 0;
  /// Of earlier sessions, and yet to run.
  std::uint64_t older_commands = 0;
  std::uint64_t commands_refused = 0;
  Outbox outbox;
};
using SavedSeats = std::map<Seat, SavedSeat>;

enum class SessionChange : std::uint8_t {
  /// Commands and messages count from 0.
  started,
  /// Only messages do.
  rewound,
  /// The client is back after a restart, and has missed nothing.
  resumed,
  /// No client can resume it, and its messages are dropped.
  ended,
};

/// Appends them. A seat's messages that would take all past `max_message_bytes` are left out.
void write_seats(BitWriter& out, const Players& players, std::size_t max_message_bytes);
/// The bytes may be anything, here and in `apply_note`.
std::optional<SavedSeats> read_seats(BitReader& in, int capacity);

/// These two replace what `out` holds with a note. The player has been changed already.
Bytes write_session_note(BitWriter& out, Seat seat, const Player& player, SessionChange change);
/// Empty if no client has read a message since the last one.
Bytes write_acknowledged_note(BitWriter& out, const Players& players);

/// False for a malformed one. It passes over those that are not about seats.
bool apply_note(Bytes note, int capacity, SavedSeats& seats);

}  // namespace tickline
