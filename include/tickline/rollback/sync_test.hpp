#pragma once

#include <tickline/game.hpp>
#include <tickline/rollback/p2p_session.hpp>

// Finds on one machine what would make a match fall out of step.

namespace tickline::rollback {

struct SyncTestConfig {
  /// From 1 to 16. All are local.
  int players = 2;
  /// From 1 to `max_input_bytes`.
  std::size_t input_bytes = 0;
  /// How many frames each `advance` runs again, from 1 to `max_prediction_window`.
  int check_distance = 8;
  /// Gets the state of the first run, then that of the later one.
  StateDescriber describe_difference;
};

/// Rolls back on every frame, and checks that frames which run again end as they first did.
class SyncTestSession {
 public:
  static Result<SyncTestSession> create(SyncTestConfig config);
  SyncTestSession(SyncTestSession&&) noexcept;
  SyncTestSession& operator=(SyncTestSession&&) noexcept;
  ~SyncTestSession();

  /// Once for each connected player and frame.
  Result<> add_local_input(int handle, Bytes input);
  /// From the next frame on. A player who is not connected has `disconnected` inputs.
  Result<> set_connected(int handle, bool connected);
  /// Calls `check`, then gives what to do for the next frame.
  Result<std::span<const Request>> advance();
  /// Compares what the last requests saved. After a `checksum_mismatch` it fails for good.
  Result<> check();

  std::optional<Effect> next_effect();
  /// The next to run.
  FrameNumber frame() const;
  /// After a `checksum_mismatch`: the first frame whose state differed.
  std::optional<FrameNumber> mismatched_frame() const;

 private:
  struct Parts;
  explicit SyncTestSession(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

struct SyncTestOptions {
  FrameNumber frames = 3600;
  /// 0 is 4, or the game's most if that is lower.
  int players = 0;
  int check_distance = 8;
  /// Of the game's `random()`, and of what the players do.
  std::uint64_t seed = 1;
};

struct SyncTestReport {
  /// That passed.
  FrameNumber frames = 0;
  std::uint64_t commands = 0;
  std::uint64_t leaves = 0;
  std::uint64_t rejoins = 0;
  std::uint64_t final_checksum = 0;
};

}  // namespace tickline::rollback

namespace tickline::detail {
rollback::Result<rollback::SyncTestReport> sync_test(const GameType& type, const rollback::SyncTestOptions& options);
}

namespace tickline::rollback {

/// Plays `Game` with random inputs, commands, leaves and rejoins. A `checksum_mismatch` names the first frame and
/// field that differ, and what to look for.
template <class Game>
Result<SyncTestReport> sync_test(const SyncTestOptions& options = {}) {
  return tickline::detail::sync_test(tickline::detail::game_type<Game>(), options);
}

}  // namespace tickline::rollback
