#pragma once

#include <cstdint>

#include "base/bits.hpp"
#include "link/messages.hpp"
#include "replication/baseline.hpp"

// After its header, a snapshot packet is a run of operations that walk the slots in order, padded with ones.
// Each packet decodes alone, given the baselines that it names.

namespace tickline {

struct SnapshotHeader {
  static constexpr std::size_t size = 7;
  /// In the first byte: the slots after the last operation are unknown, where otherwise they are at rest.
  static constexpr std::uint8_t open_end_flag = 0x10;

  bool open_end = false;
  std::uint16_t sequence = 0;
  std::uint16_t tick = 0;
  Baseline baseline;

  void write(BitWriter& out) const {
    out.write(static_cast<std::uint8_t>(MessageType::snapshot) | (open_end ? open_end_flag : 0U), 8);
    out.write(sequence, 16);
    out.write(tick, 16);
    out.write(baseline.packed(), Baseline::bits);
  }

  static SnapshotHeader read(BitReader& in) {
    return {.open_end = (in.read(8) & open_end_flag) != 0,
            .sequence = static_cast<std::uint16_t>(in.read(16)),
            .tick = static_cast<std::uint16_t>(in.read(16)),
            .baseline = Baseline::from_packed(in.read(Baseline::bits))};
  }
};

enum class Op : std::uint8_t {
  /// `0`: the slot's row, predicted from the current baseline.
  update,
  /// `10`: the same, with surprises.
  surprising_update,
  /// `110`, a count: slots that are as the client already holds them.
  at_rest,
  /// `1110`, a generation, a row: an entity that needs no baseline.
  whole,
  /// `111100`: the slot is empty.
  remove,
  /// `111101`, a count: slots that this packet says nothing about.
  unknown,
  /// `111110`, then `1` to return to the baseline before the current one, or `0` and a new one.
  baseline,
  /// `111111`: only as padding.
  invalid,
};

inline void write_op(BitWriter& out, Op op) {
  const auto number = static_cast<unsigned>(op);
  if (op < Op::remove) {
    out.write(low_bits(number), number + 1);
  } else {
    out.write(0b1111 | (number & 2) << 3 | (number & 1) << 5, 6);
  }
}

inline Op read_op(BitReader& in) {
  const auto ones = static_cast<unsigned>(std::countr_one(in.peek()));
  if (ones < 4) {
    in.read(ones + 1);
    return static_cast<Op>(ones);
  }
  const std::uint64_t bits = in.read(6);
  return static_cast<Op>(4 | (bits >> 3 & 2) | bits >> 5);
}

inline bool only_padding_left(const BitReader& in) {
  return in.bits_left() < 8 && in.peek() == low_bits(static_cast<unsigned>(in.bits_left()));
}

/// Slots from `first` up to `end`.
struct SlotRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

/// The newest snapshot packet that a client has decoded, and which of the 32 before it.
struct SnapshotAck {
  std::uint16_t sequence = 0;
  std::uint32_t earlier = 0;
};

}  // namespace tickline
