#pragma once

#include <gtest/gtest.h>

#include <tickline/rollback/p2p_session.hpp>
#include <tickline/rollback/spectator_session.hpp>

#include "rollback/toy.hpp"
#include "sim/peer_network.hpp"

namespace tickline::rollback::testing {

struct MatchSetup {
  /// By player, its machine.
  std::vector<int> seating{0, 1};
  PathConditions path;
  std::uint64_t seed = 1;
  std::size_t input_bytes = 2;
  /// The chance that an input differs from the last.
  Fixed change = 0.125;
  std::size_t ballast_bytes = 0;
  /// Their host has a place for each. Their machines are numbered after the players'.
  int spectators = 0;
  int spectators_host = 0;
  /// Sees each machine's config last.
  std::function<void(int machine, P2PConfig&)> configure;
};

inline std::vector<int> one_each(int machines) {
  std::vector<int> seating;
  while (std::ssize(seating) < machines) seating.push_back(static_cast<int>(seating.size()));
  return seating;
}

/// A program that wakes when its next frame is due, as a game does.
struct Program {
  Toy toy;
  /// Until then it does nothing at all.
  TimePoint paused_until;
  /// Frames that could not run when they were first due.
  int stalled_frames = 0;
  FrameNumber last_stalled = -1;
};

struct Machine : Program {
  std::optional<P2PSession> session;
  /// By handle.
  std::map<int, Buffer> controls;
  /// Those that the session took.
  std::map<int, std::vector<Buffer>> inputs_taken;
  std::function<void()> before_frame;
  std::function<void(const Effect&)> on_effect;
  /// With it, the machine ignores the pacer, and runs a frame this often.
  std::optional<Duration> own_period;
  TimePoint own_frame_at;
};

struct Watcher : Program {
  std::optional<SpectatorSession> session;
};

/// Real sessions on a seeded network, in virtual time.
class Match {
 public:
  /// Starts every player's machine.
  explicit Match(MatchSetup setup);
  Match(const Match&) = delete;
  Match& operator=(const Match&) = delete;
  ~Match() { network.watch = nullptr; }

  Machine& operator[](int machine) { return machines_.at(static_cast<std::size_t>(machine)); }
  P2PSession& session(int machine) { return (*this)[machine].session.value(); }
  int machine_count() const { return static_cast<int>(machines_.size()); }
  P2PConfig config_for(int machine);
  Result<P2PSession> create(P2PConfig config);

  /// A new process, in place of any old one, which says no goodbye.
  void start(int machine);
  void kill(int machine);
  /// The machine asks to be let back in, and its game forgets the match.
  void rejoin(int machine);
  Watcher& add_spectator(const std::function<void(SpectatorConfig&)>& configure = {});

  void run_for(Duration duration);
  /// False if it takes longer.
  bool run_until(const std::function<bool()>& done, Duration patience);
  bool all_running();

  /// Compares every confirmed frame of these games with a plain run of their inputs from frame 0, with no network.
  static ::testing::AssertionResult agree(const std::vector<const Toy*>& games);
  /// The same, for every machine and spectator that has a session. None may have reported a desync.
  ::testing::AssertionResult agree();

  PeerNetwork network;
  /// Games that were ended by `start` or `rejoin`, or by their session starting again.
  std::vector<Toy> former_games;

 private:
  void retire_game(Machine& machine);
  void run_machine(Machine& machine);
  void run_frame(Machine& machine, P2PSession& session);
  void run_watcher(Watcher& watcher) const;

  MatchSetup setup_;
  Random random_;
  std::deque<Machine> machines_;
  std::deque<Watcher> watchers_;
};

}  // namespace tickline::rollback::testing
