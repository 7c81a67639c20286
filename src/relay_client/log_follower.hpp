#pragma once

#include <deque>
#include <map>

#include "log/reader.hpp"
#include "relay/packets.hpp"

namespace tickline::relay {

/// A client's place in one log. It puts the pieces in order, and asks again for those that were lost.
class LogFollower {
 public:
  /// What has come and is not yet read, and a checkpoint.
  static constexpr std::size_t max_unread_bytes = 1UL << 30;

  /// Waits for a `Start`. `hasher` outlives it.
  LogFollower(LogHeader header, const Hasher& hasher) : header_(std::move(header)), hasher_(&hasher) {}

  /// For a new connection to a log of that size. Nothing if reading must start over. It asks for the last block again,
  /// which the server has unchanged exactly when it has all that was read here.
  std::optional<Read> resume(std::uint64_t log_bytes);

  // These three are false for a packet that does not fit.
  bool handle_start(const Start& start);
  bool handle_state_piece(const StatePiece& piece);
  bool handle_piece(const Piece& piece, TimePoint now);
  /// `log_bytes` is the log's size, as last heard.
  std::optional<Read> poll_gap(std::uint64_t log_bytes, Duration round_trip, TimePoint now);

  /// The server's log has lost something that was read here.
  bool diverged() const { return diverged_; }
  /// False while the last block is being compared.
  bool in_step() const { return reader_ && received_ >= compare_end_ && !diverged_; }
  /// `std::monostate` when no more has come.
  Result<LogRecord> next();
  /// Once there has been a record.
  const LogReader& reader() const { return *reader_; }
  const LogHeader& header() const { return header_; }
  /// The state at the entry point where reading started, if the server had one.
  Buffer take_checkpoint() { return std::move(checkpoint_); }

 private:
  void take(const Piece& piece);

  LogHeader header_;
  const Hasher* hasher_;
  std::optional<LogReader> reader_;
  Buffer checkpoint_;
  std::uint64_t checkpoint_missing_ = 0;

  std::uint64_t received_ = 0;
  std::uint64_t compare_end_ = 0;
  bool diverged_ = false;
  /// While the reader is busy, so that a backlog is not copied again with each piece.
  std::deque<Buffer> unread_;
  /// Pieces behind a gap, by offset.
  std::map<std::uint64_t, Buffer> early_;
  TimePoint progress_at_;
  std::optional<TimePoint> asked_at_;
};

}  // namespace tickline::relay
