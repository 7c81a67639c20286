#pragma once

#include "session/items.hpp"

namespace tickline::rollback {

/// A final state, for a player who rejoins or a spectator who comes late.
struct Snapshot {
  Buffer write() const {
    BitWriter out;
    out.write(static_cast<std::uint8_t>(BulkKind::snapshot), 8);
    write_frame(out, frame);
    write_word(out, chain);
    out.write_sized(report);
    out.write_bytes(state);
    return out.copy();
  }

  /// `message` is without its first byte. The result points into it.
  static std::optional<Snapshot> read(Bytes message) {
    BitReader in(message);
    Snapshot snapshot{.frame = read_frame(in), .chain = read_word(in), .report = in.read_sized(message.size())};
    snapshot.state = in.read_bytes(in.bits_left() / 8);
    if (!in.ok()) return std::nullopt;
    return snapshot;
  }

  /// A game that keeps its states to itself stores none.
  static bool can_hold(Bytes state) { return !state.empty() && state.size() <= max_snapshot_bytes; }

  FrameNumber frame = 0;
  /// These two only for a player.
  std::uint64_t chain = 0;
  Bytes report;
  Bytes state;
};

}  // namespace tickline::rollback
