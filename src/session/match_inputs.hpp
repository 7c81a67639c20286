#pragma once

#include <tickline/rollback/p2p_session.hpp>

#include "rollback/engine.hpp"
#include "session/input_stream.hpp"

namespace tickline::rollback {

/// A record's mark in a log of confirmed frames.
inline constexpr std::uint16_t absent_mark = 1;

/// Reads a confirmed frame from a player's log.
InputStatus read_logged(const InputStream& log, FrameNumber frame, std::span<std::uint8_t> input);

/// What is known of every player's inputs, and the log of the frames that are final.
class MatchInputs : public InputSource {
 public:
  /// The log keeps `logged_frames`, a power of two.
  MatchInputs(int players, std::size_t input_bytes, std::size_t logged_frames, Predictor predictor);

  InputStream& stream(int player) { return seat(player).stream; }
  const InputStream& stream(int player) const { return seat(player).stream; }
  const InputStream& log(int player) const { return seat(player).log; }

  /// The player is absent before `since`, and its stream starts at `first`.
  void begin_stay(int player, FrameNumber since, FrameNumber first);
  /// The player is absent from the end of its stream on.
  void end_stay(int player) { seat(player).left = true; }
  /// The log starts here.
  void start_from(FrameNumber frame);

  /// Moves the next frame to the log, if every player's part in it is known.
  bool confirm_next();
  /// Of a confirmed frame.
  bool was_absent(int player, FrameNumber frame) const { return log(player).mark(frame) == absent_mark; }

  FrameNumber confirmed_end() const override { return confirmed_end_; }
  InputStatus read(int player, FrameNumber frame, std::span<std::uint8_t> input) const override;

 private:
  struct Seat {
    bool absent_on(FrameNumber frame) const { return frame < since || (left && frame >= stream.end()); }

    InputStream stream;
    InputStream log;
    FrameNumber since = 0;
    bool left = false;
  };

  Seat& seat(int player) { return seats_[static_cast<std::size_t>(player)]; }
  const Seat& seat(int player) const { return seats_[static_cast<std::size_t>(player)]; }

  std::vector<Seat> seats_;
  Predictor predictor_;
  Buffer zeros_;
  FrameNumber confirmed_end_ = 0;
};

}  // namespace tickline::rollback
