#pragma once

#include <chrono>
#include <cstdint>

namespace tickline {

enum class Status : std::uint8_t {
  /// Not yet in a room.
  connecting,
  connected,
  /// The connection is open, but the server has been silent for a second.
  interrupted,
  /// The connection is lost, and the client is getting back in by itself.
  reconnecting,
  /// Final. The client's error says why, unless the player left.
  closed,
};

enum class TransportKind : std::uint8_t {
  /// Over UDP: a lost packet holds up nothing.
  quic,
  websocket,
};

/// Added to the real network. On a stream a lost packet is late and holds up the rest, as with TCP.
struct NetworkConditions {
  /// Added round-trip time, up to 4 s.
  std::chrono::milliseconds lag{0};
  /// Each packet is up to this much later still, up to 1 s.
  std::chrono::milliseconds jitter{0};
  /// From 0 to 1, in each direction.
  double loss = 0;
};

struct Stats {
  double ping_ms = 0;
  /// How far behind the newest snapshot other entities are shown.
  double interpolation_delay_ms = 0;
  double snapshots_per_second = 0;
  /// The server's ticks a second, as measured here.
  double ticks_per_second = 0;
  /// Payload, without the transport's framing.
  double bytes_down_per_second = 0;
  double bytes_up_per_second = 0;
  /// The newest tick received.
  std::int64_t server_tick = 0;
  /// How often the server disagreed with the predicted avatar.
  std::uint64_t corrections = 0;
  std::uint64_t decode_errors = 0;
  std::uint64_t reconnects = 0;
  /// Reconnections that found the old seat gone.
  std::uint64_t seats_lost = 0;
  /// Inputs and commands that the game's `validate` turned down.
  std::uint64_t inputs_refused = 0;
  std::uint64_t commands_refused = 0;
  /// The last tick that a restart of the server keeps, and the last that a power loss keeps. 0 without a log.
  std::int64_t sealed_tick = 0;
  std::int64_t durable_tick = 0;
};

}  // namespace tickline
