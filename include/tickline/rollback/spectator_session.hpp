#pragma once

#include <tickline/rollback/network.hpp>

namespace tickline::rollback {

inline constexpr int max_catch_up_speed = 16;

struct SpectatorConfig {
  MatchConfig match;
  /// In the match, from 2 to 16.
  int players = 2;
  /// The address of a machine that has a place for a spectator, and its `spectator_secret`.
  std::string host;
  std::string secret;
  NetworkConfig network;
  /// While more frames than this wait, each `advance` runs `catch_up_speed` of them.
  int max_frames_behind = 10;
  int catch_up_speed = 2;
};

/// Not part of the API, nor is the constructor that takes it.
class SpectatorCore;

/// Follows a match from confirmed inputs, so it never rolls back and is never asked to save. One that comes late, or
/// falls over two minutes behind, gets a `LoadRequest`. Its calls are as those of `P2PSession`.
class SpectatorSession {
 public:
  static Result<SpectatorSession> create(SpectatorConfig config);
  explicit SpectatorSession(std::unique_ptr<SpectatorCore> core);
  SpectatorSession(SpectatorSession&&) noexcept;
  SpectatorSession& operator=(SpectatorSession&&) noexcept;
  ~SpectatorSession();

  Result<> poll(Clock::time_point now = Clock::now());
  bool frame_due(Clock::time_point now = Clock::now()) const;
  Clock::time_point next_frame_at() const;
  /// Fails with `prediction_limit` while the next frame has not come, or `player_disconnected` if the host is gone too.
  Result<std::span<const Request>> advance(Clock::time_point now = Clock::now());

  std::optional<Event> next_event();
  std::optional<Effect> next_effect();

  State state() const;
  FrameNumber frame() const;
  /// Frames that the host has confirmed and that have not run here.
  FrameNumber frames_behind() const;
  Result<NetworkStats> stats() const;

 private:
  std::unique_ptr<SpectatorCore> core_;
};

}  // namespace tickline::rollback
