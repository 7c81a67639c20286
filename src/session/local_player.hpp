#pragma once

#include <tickline/rollback/p2p_session.hpp>

#include "session/input_stream.hpp"

namespace tickline::rollback {

/// Puts one local player's inputs into its stream, a delay ahead. A longer delay fills the gap, and a shorter one
/// passes inputs over, so that none changes once it is there.
class LocalPlayer {
 public:
  LocalPlayer(int handle, int delay, std::size_t input_bytes) : handle_(handle), filler_(input_bytes) {
    set_delay(delay);
  }

  int handle() const { return handle_; }
  int delay() const { return delay_; }
  /// Or `automatic_delay`.
  void set_delay(int delay);
  /// In automatic mode, eases the delay towards `wanted`. Call it once a frame.
  void adapt(double wanted, int frame_rate);

  bool has_input_for(FrameNumber frame) const { return given_for_ == frame; }
  /// Whether `add` would use an input.
  bool needs_input(const InputStream& stream, FrameNumber frame) const { return stream.end() <= frame + delay_; }
  void add(InputStream& stream, FrameNumber frame, Bytes input, std::uint16_t mark, const Predictor& predictor);

 private:
  int handle_;
  int delay_ = 0;
  bool automatic_ = false;
  /// Frames for which the delay has been too long, or negative for too short.
  int drift_ = 0;
  bool settled_ = false;
  FrameNumber given_for_ = -1;
  Buffer filler_;
};

}  // namespace tickline::rollback
