#pragma once

#include <tickline/rollback/requests.hpp>
#include <vector>

#include "base/bytes.hpp"

namespace tickline::rollback {

/// Follows a game's effects through rollbacks, so that each is announced once and then settled once.
class Effects {
 public:
  static constexpr std::size_t max_open = 4096;

  bool emit(FrameNumber frame, Bytes bytes);
  /// These frames are about to run again.
  void doubt_from(FrameNumber frame);
  /// Frames before this one have run for the last time.
  void settle_before(FrameNumber frame);
  /// The match goes on from another machine's state.
  void cancel_open();
  std::optional<Effect> poll();

 private:
  struct Entry {
    std::uint64_t id = 0;
    FrameNumber frame = 0;
    EffectStatus status = EffectStatus::predicted;
    bool announced = false;
    /// It did not happen again. It is cancelled only once its frame is final, as it may still come a little later.
    bool doubted = false;
    Buffer bytes;
  };

  std::span<Entry> live() { return std::span(entries_).first(count_); }

  /// Oldest first. Those past `count_` only keep their memory.
  std::vector<Entry> entries_;
  std::size_t count_ = 0;
  std::uint64_t last_id_ = 0;
};

}  // namespace tickline::rollback
