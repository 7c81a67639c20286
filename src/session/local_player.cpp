#include "session/local_player.hpp"

#include <cmath>

namespace tickline::rollback {
namespace {

/// Beyond it a game feels broken either way, and a stall is the lesser harm.
constexpr int most_automatic_delay = 20;

}  // namespace

void LocalPlayer::set_delay(int delay) {
  automatic_ = delay == automatic_delay;
  settled_ = false;
  if (!automatic_) delay_ = delay;
}

void LocalPlayer::adapt(double wanted, int frame_rate) {
  if (!automatic_) return;
  const int target =
      std::clamp(static_cast<int>(std::ceil(wanted)), 0, most_automatic_delay * std::max(frame_rate / 60, 1));
  if (!std::exchange(settled_, true)) delay_ = std::min(target, max_input_delay);
  // A player adapts to any steady delay, so it grows after a quarter of a second but shrinks only after three.
  if (target > delay_) {
    drift_ = std::min(drift_, 0) - 1;
  } else {
    drift_ = target < delay_ && wanted < delay_ - 1.25 ? std::max(drift_, 0) + 1 : 0;
  }
  if (drift_ >= -frame_rate / 4 && drift_ <= 3 * frame_rate) return;
  delay_ = std::min(delay_ + (drift_ < 0 ? 1 : -1), max_input_delay);
  drift_ = 0;
}

void LocalPlayer::add(InputStream& stream, FrameNumber frame, Bytes input, std::uint16_t mark,
                      const Predictor& predictor) {
  given_for_ = frame;
  if (!needs_input(stream, frame)) return;
  // The gap gets what the others have already guessed, so it causes no rollback.
  const FrameNumber last = stream.end() - 1;
  while (stream.end() < frame + delay_) {
    std::ranges::fill(filler_, 0);
    if (stream.has(last)) std::ranges::copy(stream.input(last), filler_.begin());
    if (predictor) predictor(filler_, static_cast<int>(stream.end() - last));
    stream.append(filler_);
  }
  stream.append(input, mark);
}

}  // namespace tickline::rollback
