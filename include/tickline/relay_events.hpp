#pragma once

#include <cstdint>
#include <tickline/connection.hpp>
#include <tickline/ids.hpp>

namespace tickline {

enum class RelayEventKind : std::uint8_t {
  /// See `status`.
  status_changed,
  /// The client is in a session. Unless `resumed`, its seat is a new one.
  joined,
  /// The state has reached the present, after a join or a rewind.
  caught_up,
  /// The server lost its last ticks, as in a power cut. The state is made again from what it kept.
  rewound,
  /// The state is the round's last. The client goes on to the next round by itself.
  round_over,
  /// The players' states differ, so the game is not deterministic or someone cheats. Told once, until they agree again.
  desync,
};

struct RelayEvent {
  RelayEventKind kind = RelayEventKind::status_changed;
  Status status = Status::connecting;
  bool resumed = false;
  /// Of a desync: the first state that was seen to differ, and whether most players had another than this client.
  TickNumber tick = 0;
  bool outvoted = false;
};

struct RelayStats {
  double ping_ms = 0;
  /// The last tick that a restart of the server keeps, and the last that a power loss keeps.
  TickNumber sealed_tick = 0;
  TickNumber durable_tick = 0;
  std::uint64_t rollbacks = 0;
  std::uint64_t ticks_resimulated = 0;
  /// Own inputs that missed their tick.
  std::uint64_t inputs_replaced = 0;
  /// Payload in all, without the transport's framing.
  std::uint64_t bytes_down = 0;
  std::uint64_t bytes_up = 0;
  std::uint64_t decode_errors = 0;
  std::uint64_t reconnects = 0;
  /// Reconnections that found the old seat gone.
  std::uint64_t seats_lost = 0;
};

}  // namespace tickline
