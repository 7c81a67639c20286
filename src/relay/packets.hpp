#pragma once

#include "link/messages.hpp"
#include "log/records.hpp"

// What a relay and its clients say after the welcome. docs/relay-protocol.md has the bytes.

namespace tickline::relay {

inline constexpr int max_players = 64;
inline constexpr std::size_t max_command_bytes = 4096;
/// Of one client's commands that have not yet run.
inline constexpr std::size_t max_waiting_command_bytes = 64UL << 10;
/// The largest state that a client offers as a checkpoint.
inline constexpr std::size_t max_offered_state_bytes = 2UL << 20;
inline constexpr std::uint64_t max_round_seconds = 86400;
/// So that a piece fits in any transport's message, and the second in a datagram.
inline constexpr std::size_t max_piece_bytes = 16000;
inline constexpr std::size_t max_datagram_piece_bytes = 900;

/// States are compared once a second. Every tenth time there is an entry point, which may get a checkpoint.
constexpr bool is_check_tick(TickNumber tick, int rate) { return tick % rate == 0; }
constexpr bool is_entry_tick(TickNumber tick, int rate) { return tick % (TickNumber{10} * rate) == 0; }
/// How far past the sealed tick the relay takes inputs.
constexpr TickNumber input_reach(int rate) { return TickNumber{2} * rate + 8; }

/// The high four bits of a packet of the type `relay`. All travel on the reliable lane.
enum class Kind : std::uint8_t { read = 1, start, piece, state_piece, report, state_wanted, vouch };

inline Kind kind_of(Bytes packet) { return static_cast<Kind>(packet[0] >> 4); }

/// Takes the place of a welcome's schema.
struct Greeting {
  std::uint64_t log_bytes = 0;
  LogHeader header;
};

/// Asks for the log, and for all that is added to it.
struct Read {
  enum class From : std::uint8_t {
    /// This and `gap` name a byte. A gap is what datagrams lost.
    offset,
    gap,
    /// These two are answered with a `Start`.
    tick,
    checkpoint,
  };
  From from = From::offset;
  std::uint64_t where = 0;
};

struct Start {
  /// 0, or an entry point's.
  std::uint64_t offset = 0;
  /// Of the checkpoint for that entry point, whose pieces come first. 0 if there is none.
  std::uint64_t state_bytes = 0;
};

/// Bytes of the log. In a datagram its type is `snapshot`.
struct Piece {
  std::uint64_t offset = 0;
  Bytes bytes;
};

/// The next bytes of a checkpoint, in either direction.
struct StatePiece {
  TickNumber tick = 0;
  bool last = false;
  Bytes bytes;
};

struct Report {
  TickNumber tick = 0;
  std::uint64_t checksum = 0;
  /// On an entry tick: SHA-256 of the saved state, which nobody can match with another.
  std::optional<Digest> digest;
};

struct StateWanted {
  TickNumber tick = 0;
};

/// One or more ticks' controls, back to back. The packet's type is `input`.
struct Inputs {
  /// Only its low 16 bits travel.
  TickNumber first_tick = 0;
  Bytes controls;
};

/// The packet's type is `command`.
struct Command {
  /// It is held until then, so that it runs where its sender predicted it.
  TickNumber tick = 0;
  Bytes bytes;
};

// Each replaces what `out` holds with the packet, and returns it.
Bytes write(BitWriter& out, const Greeting& greeting);
Bytes write(BitWriter& out, const Read& read);
Bytes write(BitWriter& out, const Start& start);
Bytes write(BitWriter& out, const Piece& piece, bool as_datagram);
Bytes write(BitWriter& out, const StatePiece& piece);
Bytes write(BitWriter& out, const Report& report);
Bytes write(BitWriter& out, const StateWanted& wanted);
Bytes write(BitWriter& out, const Vouch& vouch);
Bytes write(BitWriter& out, const Inputs& inputs);
Bytes write(BitWriter& out, const Command& command);

/// Nothing for a malformed packet. The caller has looked at its first byte. Spans in the result point into it.
template <class Packet>
std::optional<Packet> parse(Bytes packet);

}  // namespace tickline::relay
