#pragma once

#include <optional>
#include <string>

#include "base/bits.hpp"
#include "base/crypto.hpp"

// "The state at tick n" is the one after that tick has run.

namespace tickline {

/// A body's first byte.
enum class RecordType : std::uint8_t { header = 1, tick, head, roster, checkpoint, checksum, vouch, epoch, note, end };

enum class NetcodeModel : std::uint8_t { authoritative, relay, p2p };

inline constexpr std::size_t max_log_seats = 4096;
inline constexpr std::size_t max_log_controls_bytes = 512;
inline constexpr std::size_t max_log_command_bytes = 8192;
inline constexpr std::size_t max_log_name_bytes = 256;
inline constexpr std::size_t max_log_settings_bytes = 1024;
inline constexpr TickNumber max_log_tick = TickNumber{1} << 56;

struct LogHeader {
  static constexpr RecordType type = RecordType::header;
  NetcodeModel model = NetcodeModel::relay;
  std::string game;
  std::string game_version;
  /// 0 for a game without a schema.
  std::uint64_t schema_hash = 0;
  /// Opaque to the log. A relay game's are its own; a room's say how to open it again.
  Buffer settings;
  std::string world;
  /// A room's id, or a relay's session id.
  std::string room;
  std::uint64_t seed = 0;
  int tick_rate = 60;
  int capacity = 1;
  /// As long as a seat's controls. Its set bits are those that may be repeated when an input is missing.
  Buffer repeat_mask;
  TickNumber first_tick = 1;
  /// Of a timed round. Otherwise 0.
  TickNumber last_tick = 0;
  /// Milliseconds since 1970.
  std::uint64_t created_at = 0;
  /// Signs the heads.
  PublicKey server_key{};

  bool operator==(const LogHeader&) const = default;
};

/// Closes a block: all bytes from the start of the head before it, or of the log.
struct Head {
  static constexpr RecordType type = RecordType::head;
  /// Framing included. It is fixed, so that a head can be found behind damage, and from the log's end.
  static constexpr std::size_t record_bytes = 118;
  /// The last in the block, or before it.
  TickNumber tick = 0;
  /// How much of the log had been synced.
  std::uint64_t durable_bytes = 0;
  /// SHA-256 of the block.
  Digest digest{};
  Signature signature{};

  /// The seed ties it to its log, also where it is found apart from the chain.
  std::array<std::uint8_t, 72> signed_bytes(const LogHeader& header) const;
};

/// The state at the last tick, in the model's own bytes. It follows a roster.
struct Checkpoint {
  static constexpr RecordType type = RecordType::checkpoint;
  Bytes state;
};

/// Of the state at a tick that has been logged.
struct StateChecksum {
  static constexpr RecordType type = RecordType::checksum;
  TickNumber tick = 0;
  std::uint64_t value = 0;
  /// How many of those who ran the game had this value, and how many told theirs.
  int agreeing = 1;
  int reporting = 1;
};

/// A player's word that, from a tick up to a head, the log has only what the player really sent.
struct Vouch {
  static constexpr RecordType type = RecordType::vouch;
  /// It names one of this many newest heads.
  static constexpr std::size_t reach = 16;
  Seat seat = Seat::none;
  TickNumber from_tick = 0;
  std::uint64_t head_offset = 0;
  Signature signature{};

  std::array<std::uint8_t, 64> signed_bytes(const Digest& head) const;
};

/// A server has taken the log up again. Ticks that its forerunner had not synced may be gone.
struct Epoch {
  static constexpr RecordType type = RecordType::epoch;
  std::uint64_t number = 0;
};

/// A model's own bookkeeping, between two ticks.
struct Note {
  static constexpr RecordType type = RecordType::note;
  Bytes bytes;
};

/// Where reading can start: at a head that a roster follows, with the tick after `tick`.
struct EntryPoint {
  TickNumber tick = 0;
  std::uint64_t offset = 0;

  bool operator==(const EntryPoint&) const = default;
};

enum class EndReason : std::uint8_t {
  closed,
  round_over,
  /// At its size limit. A room goes on in a new log.
  full,
};

/// Only a head follows it.
struct LogEnd {
  static constexpr RecordType type = RecordType::end;
  EndReason reason = EndReason::closed;
  std::vector<EntryPoint> index;
};

/// Replaces what `out` holds with the record's body, and returns it.
template <class Record>
Bytes encode_record(BitWriter& out, const Record& record);

/// Nothing when the body is cut short, too long or out of range. Spans in the result point into the body.
template <class Record>
std::optional<Record> decode_record(Bytes body);

}  // namespace tickline
