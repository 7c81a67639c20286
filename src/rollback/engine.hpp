#pragma once

#include <limits>

#include "rollback/effects.hpp"

namespace tickline::rollback {

struct SavedState {
  /// The game's own, or else a hash of the bytes.
  std::uint64_t checksum() const;

  FrameNumber frame = -1;
  bool stored = false;
  std::optional<std::uint64_t> given_checksum;
  Buffer bytes;
};

/// Where the engine gets its inputs: peers, a host, a relay's log or a test.
class InputSource {
 public:
  virtual ~InputSource() = default;
  /// Every player's input is final for the frames before this one. It never goes back.
  virtual FrameNumber confirmed_end() const = 0;
  /// The best that is known now. The engine asks again until the frame is confirmed, and for up to `save_interval`
  /// frames after that.
  virtual InputStatus read(int player, FrameNumber frame, std::span<std::uint8_t> input) const = 0;
};

struct EngineConfig {
  int players = 2;
  std::size_t input_bytes = 1;
  /// How many frames may run past the confirmed ones.
  int window = 8;
  /// Frames that are multiples of it are saved. 0 saves none, and needs a window of 0.
  int save_interval = 1;
  /// In one `advance`.
  int max_steps = 1;
};

/// The one rollback engine. It compares the inputs that frames ran with against what is known now, and turns the
/// difference into requests. It knows nothing of the network or of the game.
class Engine {
 public:
  struct Rollback {
    /// The first whose input was wrong, or -1 if it was forced.
    int player = -1;
    int depth = 0;
  };

  explicit Engine(const EngineConfig& config);

  /// The next `advance` loads this state first. `frame` is a multiple of the save interval.
  void start_from(FrameNumber frame, Bytes state);
  /// The next `advance` runs again from this frame, which is not before `settled_end`, whatever the inputs.
  void force_rollback(FrameNumber frame) { forced_ = frame; }

  /// How many frames could run now.
  FrameNumber room(const InputSource& source) const { return source.confirmed_end() + config_.window - frame_; }
  /// `steps` is from 1 to `room` and to `max_steps`. Call `finish_requests` and take all final states first.
  std::span<const Request> advance(const InputSource& source, int steps);

  /// Call it once the last requests have been carried out. Fails if a save was not.
  Result<> finish_requests();
  /// The next saved state that no rollback can change, in order. Valid until the next `advance`.
  const SavedState* poll_final();
  /// The last that `poll_final` gave, or null.
  const SavedState* newest_final() const;
  /// Null if that frame is not held.
  const SavedState* saved(FrameNumber frame) const;
  /// Only once the last requests have been carried out.
  std::optional<Effect> poll_effect();

  FrameNumber frame() const { return frame_; }
  /// Frames before this one have run with their final inputs.
  FrameNumber settled_end() const { return settled_end_; }
  /// In the last `advance`.
  const std::optional<Rollback>& rollback() const { return rollback_; }

 private:
  static constexpr FrameNumber never = std::numeric_limits<FrameNumber>::max();

  std::size_t slot_of(FrameNumber frame) const {
    return static_cast<std::size_t>(frame / config_.save_interval) % saves_.size();
  }
  std::size_t first_input_of(FrameNumber frame) const;
  std::span<std::uint8_t> input_bytes(std::size_t index) {
    return std::span(bytes_).subspan(index * config_.input_bytes, config_.input_bytes);
  }
  /// The first frame that must run again, and the player at fault.
  std::pair<FrameNumber, int> find_misprediction(const InputSource& source);
  void request_save(FrameNumber frame);
  void request_step(const InputSource& source, FrameNumber frame, bool with_effects);

  EngineConfig config_;
  FrameNumber frame_ = 0;
  FrameNumber settled_end_ = 0;
  FrameNumber first_frame_ = 0;
  FrameNumber next_final_ = 0;
  FrameNumber forced_ = never;
  bool must_load_ = false;
  Buffer starting_state_;
  std::optional<Rollback> rollback_;

  /// What recent frames ran with, by frame and player.
  std::size_t kept_frames_;
  std::vector<InputStatus> statuses_;
  Buffer bytes_;
  Buffer fresh_;
  std::vector<SavedState> saves_;
  std::vector<PlayerInput> step_inputs_;
  std::vector<Request> requests_;
  Effects effects_;
};

}  // namespace tickline::rollback
