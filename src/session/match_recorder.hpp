#pragma once

#include "log/writer.hpp"
#include "rollback/game_runner.hpp"

namespace tickline::rollback {

/// Logs the frames of a schema game as they are confirmed. A seat's controls are its whole input, command piece
/// included. When the match goes on from another machine's state, the log ends, and a new one starts from a checkpoint.
class MatchRecorder {
 public:
  /// Starts a log. What signs it lives as long as the function.
  using OpenLog = std::function<tickline::Result<LogWriter>(LogHeader)>;

  /// `runner` outlives the recorder.
  MatchRecorder(GameRunner& runner, OpenLog open);
  MatchRecorder(const MatchRecorder&) = delete;
  MatchRecorder& operator=(const MatchRecorder&) = delete;
  ~MatchRecorder() { end_log(); }

  /// Just before the runner carries it out.
  void note(const Request& request);
  /// Frames before this one have run for the last time.
  void confirm(FrameNumber end);
  void end_log();
  /// The first failure, after which nothing more is logged.
  const tickline::Result<>& status() const { return status_; }

 private:
  /// What a frame last ran with.
  struct Step {
    FrameNumber frame = -1;
    std::uint64_t checksum_before = 0;
    /// A bit for each seat.
    std::uint32_t present = 0;
    Buffer inputs;

    bool operator==(const Step&) const = default;
  };
  /// Well over the widest prediction window.
  static constexpr std::size_t kept_frames = 256;

  void note_step(const StepRequest& request);
  Step& kept(FrameNumber frame) { return steps_[static_cast<std::size_t>(frame) % kept_frames]; }
  void open_log();
  void log_step(const Step& step);
  void flush();

  GameRunner* runner_;
  OpenLog open_;
  tickline::Result<> status_;
  std::optional<LogWriter> log_;
  std::vector<Step> steps_{kept_frames};
  Step fresh_;
  bool just_loaded_ = false;
  /// The next frame to log. Until a log is open, `first_state_` is the state before it.
  std::optional<FrameNumber> next_;
  Buffer first_state_;
  /// Of the last tick, unless it is in the log.
  std::optional<StateChecksum> last_checksum_;
  std::vector<SeatEvent> events_;
};

}  // namespace tickline::rollback
