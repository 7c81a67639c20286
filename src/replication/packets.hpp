#pragma once

#include <optional>

#include "game/layout.hpp"
#include "replication/snapshot_format.hpp"

// The packets that carry a game's own structs, other than snapshots.

namespace tickline {

/// Inputs for a run of ticks, and what the client has received.
struct InputPacket {
  static constexpr std::size_t max_inputs = 255;

  SnapshotAck ack;
  /// Only the low 16 bits travel.
  TickNumber first_tick = 0;
  std::size_t count = 0;
  /// `count` inputs, one after another.
  Lanes lanes;
  /// One for each input, or none at all from a client that draws nothing.
  std::vector<ViewLag> view_lags;

  Bytes write(BitWriter& out, const Layout& layout) const;
  /// `near` is the room's tick. On failure the contents mean nothing.
  bool read(Bytes packet, const Layout& layout, TickNumber near);
};

/// A command or a message.
struct TypedRecord {
  std::size_t type = 0;
  Lanes lanes;

  /// From the game's own struct.
  static TypedRecord of(std::size_t type, const void* object, std::span<const Layout> layouts);
  Bytes write(BitWriter& out, MessageType kind, std::span<const Layout> layouts) const;
  static std::optional<TypedRecord> read(Bytes packet, std::span<const Layout> layouts);
};

}  // namespace tickline
