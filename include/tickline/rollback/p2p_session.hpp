#pragma once

#include <functional>
#include <tickline/rollback/network.hpp>
#include <vector>

namespace tickline::rollback {

inline constexpr int max_spectators = 32;
inline constexpr int max_prediction_window = 60;
inline constexpr int max_input_delay = 60;
/// In place of an input delay: as much as the slowest link needs, changing as it does.
inline constexpr int automatic_delay = -1;

enum class PlayerKind : std::uint8_t { local, remote, spectator };

struct Player {
  static Player local(int input_delay = 0) { return {PlayerKind::local, {}, input_delay}; }
  /// Players with the same address share a machine. With none, the player has a machine of its own and must call us.
  static Player remote(std::string address = {}) { return {PlayerKind::remote, std::move(address), 0}; }
  /// A place for a spectator, who may call at any time. With an address, only that one gets it.
  static Player spectator(std::string address = {}) { return {PlayerKind::spectator, std::move(address), 0}; }

  PlayerKind kind = PlayerKind::local;
  std::string address;
  int input_delay = 0;
};

/// Turns the last known input into a guess for `frames_later` frames after it, from 1 up.
using Predictor = std::function<void(std::span<std::uint8_t> input, int frames_later)>;

/// Says how two stored states differ, in a line for people. The remote one may be anything.
using StateDescriber = std::function<std::string(Bytes local, Bytes remote)>;

struct P2PConfig {
  MatchConfig match;
  /// A handle is a place in this list. Every machine lists the 2 to 16 players in one order, then its own spectators.
  std::vector<Player> players;
  /// Whoever knows it can play. Needed when there is a remote player. Make it long and random: it can be guessed at
  /// from a recorded handshake.
  std::string secret;
  /// Whoever knows it can watch. Needed when there is a spectator.
  std::string spectator_secret;
  NetworkConfig network;

  /// How many frames may run on predicted input. 0 is lockstep.
  int prediction_window = 8;
  /// Empty repeats the last input.
  Predictor predictor;
  /// Saves every eighth frame only, and runs up to seven more in a rollback. Every machine must have the same value.
  bool sparse_saving = false;
  /// Every machine must have the same value.
  bool detect_desync = true;
  /// Without it, a machine that is out stays out, and a new session waits for the next match. Every machine must have
  /// the same value.
  bool allow_rejoin = true;
  /// With it, recent states are kept, up to 32 MB, and a desync's `detail` says what differed.
  StateDescriber describe_difference;
};

/// Not part of the API, nor is the constructor that takes it.
class P2PCore;

/// One machine's part in a match. All calls are for one thread, and none but `create` blocks.
///
///     if (auto polled = session.poll(); !polled) return report(polled.error());
///     while (session.frame_due()) {
///       if (auto added = session.add_local_input(handle, input); !added) return report(added.error());
///       auto requests = session.advance();
///       if (!requests && requests.error().kind == ErrorKind::prediction_limit) break;
///       if (!requests) return report(requests.error());
///       carry_out(*requests);
///     }
///
/// A session that finds the match under way without it takes its old seats back, and begins with a `LoadRequest`.
class P2PSession {
 public:
  /// Refuses a wrong set-up.
  static Result<P2PSession> create(P2PConfig config);
  explicit P2PSession(std::unique_ptr<P2PCore> core);
  P2PSession(P2PSession&&) noexcept;
  P2PSession& operator=(P2PSession&&) noexcept;
  /// Tells the others that it is leaving.
  ~P2PSession();

  /// Reads and answers the network. Call it at least once a frame, also while the game is paused.
  Result<> poll(Clock::time_point now = Clock::now());

  /// The frame pacer. It keeps the frame rate, and slows by up to a tenth while this machine is ahead.
  bool frame_due(Clock::time_point now = Clock::now()) const;
  /// For a loop that sleeps.
  Clock::time_point next_frame_at() const;

  /// Once for each local player and frame. False if the input was not needed, as after a stall or a cut in the delay:
  /// keep a press for the next call.
  Result<bool> add_local_input(int handle, Bytes input);
  /// Sends the inputs, and gives what to do for the next frame, with any rollback first.
  Result<std::span<const Request>> advance(Clock::time_point now = Clock::now());

  /// Oldest first. Beyond 1,024 unread, the oldest go.
  std::optional<Event> next_event();
  std::optional<Effect> next_effect();

  /// From 0 to `max_input_delay`, or `automatic_delay`. An input that was sent never changes.
  Result<> set_input_delay(int handle, int frames);
  /// The one in use.
  Result<int> input_delay(int handle) const;

  /// Puts a spectator, or a remote player's whole machine, out of the match. For a local player, this machine leaves
  /// and plays on alone.
  Result<> drop(int handle);
  /// Gives up this machine's own course of the match, and asks those who play on to let it back in. Call it on the
  /// side that was cut off: if nobody plays on, it is told `stranded`.
  void rejoin();

  State state() const;
  /// The next to run.
  FrameNumber frame() const;
  /// Frames before this one have run with final inputs.
  FrameNumber confirmed_frames() const;
  /// Smoothed, against the machine that is furthest behind.
  double frames_ahead() const;
  Result<NetworkStats> stats(int handle) const;

 private:
  std::unique_ptr<P2PCore> core_;
};

}  // namespace tickline::rollback
