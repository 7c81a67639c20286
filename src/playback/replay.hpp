#pragma once

#include "log/cursor.hpp"
#include "log/index.hpp"
#include "playback/replay_states.hpp"
#include "playback/replayed_game.hpp"

namespace tickline {

/// Runs a log of any model again, to any of its ticks and in any order. The log may grow between calls. The state at a
/// tick does not depend on the way there.
class Replay {
 public:
  /// The game came to another state than the log says. The replay can go on.
  struct Mismatch {
    TickNumber tick = 0;
    /// The last before it that was found right, if any.
    std::optional<TickNumber> agreed_at;

    std::string message() const;
  };

  /// Starts the game. Both outlive the replay.
  static Result<Replay> open(LogSource& log, ReplayedGame& game);

  /// Finds how far the log goes, and its checkpoints, which `seek` then jumps to. It reads up to `records`, and says
  /// whether that was all. After a failure, the ticks up to `last_tick` can still be played.
  Result<bool> look_ahead(int records);
  /// These two as far as `look_ahead` has come.
  TickNumber last_tick() const { return last_tick_; }
  bool ended() const { return ended_; }

  /// Heads for the state at `target`, through up to `records`. True once it is there, or as near as the log goes.
  /// After a failure the game is at `tick`, and a seek to an earlier one works.
  Result<bool> seek(TickNumber target, int records);
  /// The last that ran. At first it is the one before the log's first.
  TickNumber tick() const { return tick_; }

  /// Of those that `seek` has come past, each time that it did.
  std::uint64_t checksums_checked() const { return checksums_checked_; }
  /// The earliest that is known.
  const std::optional<Mismatch>& mismatch() const { return mismatch_; }

  const LogHeader& header() const { return cursor_.reader().header(); }
  /// Where `seek` has read to.
  const LogCursor& cursor() const { return cursor_; }
  std::size_t saved_states() const { return states_.size(); }

 private:
  Replay(LogSource& log, ReplayedGame& game, const LogReader& after_header);

  Result<> take_shortcut(TickNumber target);
  Result<> go_back_to(const ReplayState& state);
  bool jump_to(const EntryPoint& checkpoint);
  void move_to(TickNumber tick, LogReader reader, const RecentChecksums& checksums);
  void step();
  Result<> handle(const LogRecord& record);
  Result<> handle_checkpoint(Bytes checkpoint);
  void check(const StateChecksum& logged);
  void note_mismatch(TickNumber tick);

  LogSource* log_;
  ReplayedGame* game_;

  LogCursor cursor_;
  TickNumber tick_;
  /// The cursor has read `inputs_`, and they have not run.
  bool has_next_ = false;
  TickInputs inputs_;
  RecentChecksums checksums_;
  std::optional<Error> failure_;
  ReplayStates states_;

  LogCursor scout_;
  TickNumber last_tick_;
  bool ended_ = false;
  EntryPoint last_entry_;
  LogIndex checkpoints_;
  /// So that one which the game refuses is not read again on each call.
  std::optional<EntryPoint> refused_checkpoint_;

  std::uint64_t checksums_checked_ = 0;
  std::optional<TickNumber> agreed_at_;
  std::optional<Mismatch> mismatch_;
};

}  // namespace tickline
