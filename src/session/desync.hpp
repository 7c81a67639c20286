#pragma once

#include <tickline/rollback/p2p_session.hpp>

#include "rollback/engine.hpp"
#include "session/link.hpp"

namespace tickline::rollback {

/// The checksums of recent final states, and the states themselves if a desync is to be described.
class StateHistory {
 public:
  static constexpr std::size_t kept_frames = 256;
  /// Frames from one comparison to the next.
  static constexpr FrameNumber check_interval = 16;

  struct Entry {
    FrameNumber frame = -1;
    std::uint64_t checksum = 0;
    /// Of all earlier states' checksums. A difference stays in it, even if the states come to agree again.
    std::uint64_t chain_before = 0;
    /// Empty when it is not kept.
    Buffer state;

    std::uint64_t chain() const;
  };

  explicit StateHistory(bool keep_states) : keep_states_(keep_states), entries_(kept_frames) {}

  void start_from(std::uint64_t chain) { chain_ = chain; }
  void add(const SavedState& final_state);
  const Entry* find(FrameNumber frame) const;
  FrameNumber newest() const { return newest_; }
  /// The newest that is for comparing, or null.
  const Entry* newest_check() const { return find(newest_ - newest_ % check_interval); }

 private:
  bool keep_states_;
  std::vector<Entry> entries_;
  FrameNumber newest_ = -1;
  std::uint64_t chain_ = 0;
};

/// Compares states with one other machine. After a mismatch both send their recent checksums to find the first bad
/// frame, and then their states of that frame.
class DesyncWatch {
 public:
  void write_checksum(Link& link, FrameNumber packet_frame, const StateHistory& history);
  void read_checksum(BitReader& in, FrameNumber packet_frame, bool counts);
  /// The machine is out of the match, so from now on the two may rightly differ.
  void part() { early_.reset(); }
  void handle_checksums(Bytes message, Link& link, const StateHistory& history, TimePoint now);
  void handle_state(Bytes message, const StateDescriber& describe);
  /// The event, once and without its handle, when all that can be learnt is in.
  std::optional<Event> update(Link& link, const StateHistory& history, TimePoint now);

 private:
  enum class Stage : std::uint8_t { agreed, awaiting_checksums, awaiting_state, explained, reported };

  void send_checksums(Link& link, const StateHistory& history, FrameNumber suspect_frame, TimePoint now);

  Stage stage_ = Stage::agreed;
  FrameNumber sent_frame_ = -1;
  int repeats_ = 0;
  /// Theirs, for a frame that is not yet final here.
  std::optional<std::pair<FrameNumber, std::uint32_t>> early_;
  std::vector<std::pair<FrameNumber, std::uint64_t>> listed_;
  Buffer own_state_;
  std::string difference_;
  Event event_{.kind = EventKind::desync};
  TimePoint give_up_at_;
};

}  // namespace tickline::rollback
