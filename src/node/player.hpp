#pragma once

#include <deque>
#include <optional>

#include "base/token_bucket.hpp"
#include "link/transport.hpp"
#include "node/outbox.hpp"
#include "replication/input_buffer.hpp"
#include "replication/packets.hpp"
#include "replication/snapshot_sender.hpp"

namespace tickline {

/// What a player has only while connected.
struct PlayerLink {
  struct WaitingPing {
    std::uint8_t id = 0;
    TimePoint came_at;
  };

  ConnectionId connection = ConnectionId::none;
  bool stream = true;
  SnapshotSender snapshots;
  TickNumber snapshot_due = 0;
  /// When the connection last could take a snapshot, and when messages too.
  TimePoint writable_at;
  TimePoint reliable_at;
  std::optional<WaitingPing> ping;
};

/// The one record of a seat, from admission to release.
struct Player {
  PublicKey key{};
  std::string address;
  /// 0 when no client can resume it.
  std::uint64_t session = 0;
  /// The game has seen the join.
  bool joined = false;
  /// The game has yet to hear that a new session took the seat.
  bool rejoining = false;
  /// The game will see the leave, once it has seen the join and all commands.
  bool leaving = false;

  std::optional<PlayerLink> link;
  TimePoint dropped_at;

  InputBuffer inputs;
  TokenBucket command_allowance;
  std::deque<TypedRecord> commands;
  std::uint64_t commands_received = 0;
  std::uint64_t commands_refused = 0;
  Outbox outbox;
  /// On this tick.
  bool missed_message = false;
};

}  // namespace tickline
