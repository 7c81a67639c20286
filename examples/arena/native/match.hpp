#pragma once

#include "../arena.hpp"
#include "connection.hpp"
#include "traffic_meter.hpp"

namespace arena {

using rollback::Clock;
using rollback::FrameNumber;

enum class Presence : std::uint8_t { here, silent, gone };

struct Notice {
  rollback::EventKind kind;
  std::string text;
  Clock::time_point at;
};

struct Tally {
  /// Frames that could not run when they were first due.
  std::int64_t stalls = 0;
  std::int64_t rollbacks = 0;
  std::int64_t desyncs = 0;
  /// Times that this machine was let back in.
  std::int64_t rejoins = 0;
};

/// This machine's part in a match, as a player or a spectator. Both the window and the headless mode run it.
class Match {
 public:
  explicit Match(const Options& options);

  /// Serves the network, and runs the frames that are due with `input`. A spectator's is ignored.
  void poll(const Arena::Input& input);
  Clock::time_point next_poll_at() const;
  /// Asks those who play on to let this machine back in.
  void rejoin();

  /// Null before the first frame.
  const Arena* game() const { return game_; }
  /// Null for a spectator, and until all have met.
  const rollback::P2PSession* session() const { return player_ ? &player_->session() : nullptr; }
  bool running() const;
  FrameNumber frame() const;
  /// Nothing until that frame is confirmed.
  std::optional<std::uint64_t> checksum(FrameNumber frame) const;
  /// Leaving now would leave nobody short of that frame.
  bool everyone_has(FrameNumber frame) const;

  /// -1 for a spectator.
  int own_player() const { return own_player_; }
  /// By player.
  std::span<const Presence> players() const { return players_; }
  /// Nothing unless there is a link to that player. A spectator's one link counts as player 0's.
  std::optional<rollback::NetworkStats> link(int player) const;
  const Connection& connection() const { return connection_; }
  const TrafficMeter& traffic() const { return *traffic_; }
  const Tally& tally() const { return tally_; }
  /// The last few, oldest first. Each also goes to standard error.
  std::span<const Notice> notices() const { return notices_; }

 private:
  void start_playing();
  void start_watching();
  void play(const Arena::Input& input, Clock::time_point now);
  template <class Part>
  void record(Part& part);
  template <class Part>
  void run_frames(Part& part, Clock::time_point now);
  bool is_player(int handle) const { return handle >= 0 && handle < std::ssize(players_); }
  void handle(const rollback::Event& event);
  void notify(rollback::EventKind kind, std::string text);

  bool watches_;
  std::string record_file_;
  int matches_ = 0;
  Connection connection_;
  std::shared_ptr<TrafficMeter> traffic_ = std::make_shared<TrafficMeter>();
  std::optional<rollback::P2PGame<Arena>> player_;
  std::optional<rollback::SpectatorGame<Arena>> spectator_;
  const Arena* game_ = nullptr;

  int own_player_ = -1;
  /// The players', and then the spectators'.
  int handles_ = 0;
  std::vector<Presence> players_;
  /// By player, as its link last said.
  std::vector<std::int64_t> rollbacks_;
  FrameNumber stalled_on_ = -1;
  bool stranded_ = false;
  Tally tally_;
  std::vector<Notice> notices_;
};

}  // namespace arena
