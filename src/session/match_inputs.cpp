#include "session/match_inputs.hpp"

namespace tickline::rollback {

InputStatus read_logged(const InputStream& log, FrameNumber frame, std::span<std::uint8_t> input) {
  std::ranges::copy(log.input(frame), input.begin());
  return log.mark(frame) == absent_mark ? InputStatus::disconnected : InputStatus::confirmed;
}

MatchInputs::MatchInputs(int players, std::size_t input_bytes, std::size_t logged_frames, Predictor predictor)
    : seats_(static_cast<std::size_t>(players),
             Seat{InputStream(input_bytes), InputStream(input_bytes, logged_frames)}),
      predictor_(std::move(predictor)),
      zeros_(input_bytes) {}

void MatchInputs::begin_stay(int player, FrameNumber since, FrameNumber first) {
  Seat& staying = seat(player);
  staying.stream.restart(first);
  staying.since = since;
  staying.left = false;
}

void MatchInputs::start_from(FrameNumber frame) {
  confirmed_end_ = frame;
  for (Seat& each : seats_) each.log.restart(frame);
}

bool MatchInputs::confirm_next() {
  const FrameNumber frame = confirmed_end_;
  const auto present = [&](const Seat& each) { return !each.absent_on(frame); };
  const auto missing = [&](const Seat& each) { return present(each) && frame >= each.stream.end(); };
  if (std::ranges::any_of(seats_, missing)) return false;
  for (Seat& each : seats_) {
    if (present(each)) {
      each.log.append(each.stream.input(frame));
    } else {
      each.log.append(zeros_, absent_mark);
    }
  }
  ++confirmed_end_;
  return true;
}

InputStatus MatchInputs::read(int player, FrameNumber frame, std::span<std::uint8_t> input) const {
  const Seat& from = seat(player);
  if (frame < confirmed_end_) return read_logged(from.log, frame, input);
  if (from.absent_on(frame)) {
    std::ranges::fill(input, 0);
    return InputStatus::disconnected;
  }
  const FrameNumber known = std::min(frame, from.stream.end() - 1);
  std::ranges::copy(from.stream.has(known) ? from.stream.input(known) : Bytes(zeros_), input.begin());
  if (known == frame) return InputStatus::confirmed;
  if (predictor_) predictor_(input, static_cast<int>(frame - known));
  return InputStatus::predicted;
}

}  // namespace tickline::rollback
