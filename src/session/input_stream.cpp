#include "session/input_stream.hpp"

// In a run, `0` repeats the record before, which at first is all zeros, and `11` ends the run. `10` is followed by the
// bytes that differ: for each, how many to pass over, its value, and whether another follows.

namespace tickline::rollback {
namespace {

void write_changes(BitWriter& out, Bytes before, Bytes record) {
  std::size_t passed = 0;
  bool first = true;
  for (std::size_t i = 0; i < record.size(); ++i) {
    if (record[i] == before[i]) {
      ++passed;
      continue;
    }
    if (!std::exchange(first, false)) out.write_flag(true);
    out.write_golomb(std::exchange(passed, 0), 0);
    out.write(record[i], 8);
  }
  out.write_flag(false);
}

void read_changes(BitReader& in, std::span<std::uint8_t> record) {
  for (std::uint64_t at = in.read_golomb(0); at < record.size(); at += 1 + in.read_golomb(0)) {
    record[static_cast<std::size_t>(at)] = static_cast<std::uint8_t>(in.read(8));
    if (!in.read_flag()) return;
  }
  in.fail();
}

}  // namespace

InputStream::InputStream(std::size_t input_bytes, std::size_t capacity)
    : record_bytes_(input_bytes + mark_bytes),
      frames_(capacity, -1),
      records_(capacity * record_bytes_),
      zeros_(record_bytes_),
      scratch_(record_bytes_) {}

void InputStream::restart(FrameNumber first) {
  std::ranges::fill(frames_, -1);
  end_ = first;
}

std::uint16_t InputStream::mark(FrameNumber frame) const {
  const Bytes bytes = record(frame).last(mark_bytes);
  return static_cast<std::uint16_t>(bytes[0] | bytes[1] << 8);
}

void InputStream::append(Bytes input, std::uint16_t mark) {
  std::ranges::copy(input, scratch_.begin());
  scratch_[input.size()] = static_cast<std::uint8_t>(mark);
  scratch_[input.size() + 1] = static_cast<std::uint8_t>(mark >> 8);
  put(end_, scratch_);
}

void InputStream::put(FrameNumber frame, Bytes record) {
  frames_[position_of(frame)] = frame;
  std::ranges::copy(record, &records_[position_of(frame) * record_bytes_]);
  while (has(end_)) ++end_;
}

FrameNumber InputStream::write_run(BitWriter& out, FrameNumber first, FrameNumber end, std::size_t max_bits) const {
  Bytes before = zeros_;
  FrameNumber frame = first;
  for (; frame < end && has(frame) && out.bit_count() + max_record_bits() <= max_bits; ++frame) {
    const Bytes now = record(frame);
    if (std::ranges::equal(now, before)) {
      out.write(0b0, 1);
    } else {
      out.write(0b01, 2);
      write_changes(out, before, now);
    }
    before = now;
  }
  out.write(0b11, 2);
  return frame;
}

void InputStream::read_run(BitReader& in, FrameNumber first, FrameNumber limit) {
  std::ranges::fill(scratch_, 0);
  for (FrameNumber frame = first; in.ok(); ++frame) {
    if (in.read_flag()) {
      if (in.read_flag()) return;
      read_changes(in, scratch_);
    }
    if (in.ok() && frame >= end_ && frame < limit && !has(frame)) put(frame, scratch_);
  }
}

}  // namespace tickline::rollback
