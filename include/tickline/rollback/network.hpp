#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <tickline/rollback/transport.hpp>

// What sessions that use the network have in common.

namespace tickline::rollback {

using Clock = std::chrono::steady_clock;

/// Every machine in a match must have the same values. One that doesn't is reported as `refused`.
struct MatchConfig {
  /// The game's name and version, and whatever else must be alike, such as the level.
  std::string game;
  /// For each player and frame, from 1 to `max_input_bytes`. All zeros must mean "nothing pressed".
  std::size_t input_bytes = 0;
  /// From 1 to 240.
  int frame_rate = 60;
};

struct NetworkConfig {
  /// Null is UDP on `listen`.
  std::shared_ptr<Transport> transport;
  /// A port or `host:port`. Port 0 lets the system pick.
  std::string listen = "0";
  /// Time without an answer until `interrupted`, and until `disconnected`. Each is from 100 ms to an hour.
  std::chrono::milliseconds interrupted_after{750};
  std::chrono::milliseconds disconnect_after{5000};
};

enum class State : std::uint8_t {
  /// Until the first `poll`.
  initializing,
  /// Meeting the others, or waiting to be let back in.
  synchronizing,
  running,
};

enum class EventKind : std::uint8_t {
  /// See `progress`.
  synchronizing,
  synchronized,
  /// The machine has not answered for a while.
  interrupted,
  resumed,
  /// The player's inputs are `disconnected` from `frame` on, on every machine that remains.
  disconnected,
  /// The player's inputs count again from `frame` on.
  rejoined,
  /// This machine is `skip_frames` ahead. Only a loop that doesn't use `frame_due` should act on it.
  wait_recommendation,
  /// The player's machine had another state on `frame`. Reported once for each machine.
  desync,
  /// A machine tried to join with another secret or other settings. See `detail`.
  refused,
  /// This machine is out of the match, and for `disconnect_after` nobody has answered who could let it back in. It
  /// keeps asking. To start a new match with whoever is there, make a new session.
  stranded,
};

struct Event {
  EventKind kind = EventKind::synchronizing;
  /// Whom it is about, or -1 for nobody in particular. To a spectator, its host is -1.
  int handle = -1;
  FrameNumber frame = 0;
  /// From 0 to 1.
  double progress = 0;
  int skip_frames = 0;
  std::uint64_t local_checksum = 0;
  std::uint64_t remote_checksum = 0;
  /// For `desync` and `refused`: a line for people.
  std::string detail;
  /// For `disconnected`: that machine is still there, and plays on without this one. See `P2PSession::rejoin`.
  bool dropped_us = false;
};

/// Of the link to one machine.
struct NetworkStats {
  /// The round trip, and its mean deviation.
  double ping_ms = 0;
  double jitter_ms = 0;
  /// The share of its packets that did not arrive, lately.
  double loss = 0;
  /// Frames of input that it has not acknowledged.
  int send_queue = 0;
  /// With 28 bytes of IP and UDP header for each packet.
  double kbps_sent = 0;
  double kbps_received = 0;
  /// How far each side runs ahead of the other's newest frame that has reached it. Equal values mean that the two are
  /// level.
  double local_frames_ahead = 0;
  double remote_frames_ahead = 0;
  /// Frames that ran again in the last rollback that its input caused.
  int rollback_depth = 0;
  /// How many its input has caused since it last joined.
  std::int64_t rollbacks = 0;
};

}  // namespace tickline::rollback
