#pragma once

#include <tickline/rollback/requests.hpp>
#include <utility>

#include "base/bits.hpp"

// An encrypted packet holds a frame number, and then items. Frames inside items count from that number.

namespace tickline::rollback {

enum class Item : std::uint8_t {
  end,
  /// A player, a first frame, and records.
  inputs,
  /// A player, and the first of its frames that is missing.
  ack,
  /// The newest packet heard, and how long ago.
  echo,
  /// How far ahead the sender runs. From a spectator's host, whether the spectator is in step.
  lead,
  checksum,
  report,
  report_ack,
  chunk,
  chunk_ack,
  goodbye,
};

/// The first byte of a message that is too large for a packet.
enum class BulkKind : std::uint8_t { snapshot = 1, checksums, state };

inline constexpr unsigned player_bits = 4;
inline constexpr double lead_steps_per_frame = 8;
inline constexpr std::uint64_t max_frame = std::uint64_t{1} << 50;

inline void write_item(BitWriter& out, Item item) { out.write_golomb(static_cast<std::uint64_t>(item), 2); }
inline Item read_item(BitReader& in) { return static_cast<Item>(std::min<std::uint64_t>(in.read_golomb(2), 0xff)); }

inline void write_signed(BitWriter& out, std::int64_t value) { out.write_golomb(zigzag(value), 4); }
inline std::int64_t read_signed(BitReader& in) { return unzigzag(in.read_golomb(4)); }

inline void write_frame(BitWriter& out, FrameNumber frame) { out.write_varint(static_cast<std::uint64_t>(frame)); }
inline FrameNumber read_frame(BitReader& in) { return static_cast<FrameNumber>(in.read_varint(max_frame)); }

inline void write_word(BitWriter& out, std::uint64_t word) {
  out.write(word & low_bits(32), 32);
  out.write(word >> 32, 32);
}
inline std::uint64_t read_word(BitReader& in) {
  const std::uint64_t low = in.read(32);
  return low | in.read(32) << 32;
}

}  // namespace tickline::rollback
