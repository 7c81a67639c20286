#pragma once

#include "session/items.hpp"

namespace tickline::rollback {

/// One player's recent frames, which may arrive in any order and never change. Each is a record: the input, and then
/// a mark of two bytes that is nearly always 0.
class InputStream {
 public:
  static constexpr std::size_t usual_capacity = 1024;
  /// How far past the oldest frame still needed a record may be.
  static constexpr FrameNumber horizon = 512;

  /// `capacity` is a power of two.
  explicit InputStream(std::size_t input_bytes, std::size_t capacity = usual_capacity);

  /// Forgets everything.
  void restart(FrameNumber first);
  /// The first frame that is missing.
  FrameNumber end() const { return end_; }
  bool has(FrameNumber frame) const { return frame >= 0 && frames_[position_of(frame)] == frame; }
  Bytes input(FrameNumber frame) const { return record(frame).first(record_bytes_ - mark_bytes); }
  std::uint16_t mark(FrameNumber frame) const;

  void append(Bytes input, std::uint16_t mark = 0);

  /// Writes records from `first` up to `end`, while they keep `out` within `max_bits`. Returns the first left out.
  FrameNumber write_run(BitWriter& out, FrameNumber first, FrameNumber end, std::size_t max_bits) const;
  /// Keeps the records that are new and before `limit`.
  void read_run(BitReader& in, FrameNumber first, FrameNumber limit);
  /// For one record, and the end of its run.
  std::size_t max_record_bits() const { return 10 * record_bytes_ + 6; }

 private:
  static constexpr std::size_t mark_bytes = 2;

  std::size_t position_of(FrameNumber frame) const { return static_cast<std::size_t>(frame) & (frames_.size() - 1); }
  Bytes record(FrameNumber frame) const {
    return Bytes(records_).subspan(position_of(frame) * record_bytes_, record_bytes_);
  }
  void put(FrameNumber frame, Bytes record);

  std::size_t record_bytes_;
  std::vector<FrameNumber> frames_;
  Buffer records_;
  FrameNumber end_ = 0;
  Buffer zeros_;
  Buffer scratch_;
};

}  // namespace tickline::rollback
