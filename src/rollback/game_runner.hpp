#pragma once

#include <functional>

#include "rollback/game_state.hpp"
#include "rollback/message_effects.hpp"

namespace tickline::rollback {

struct RunnerConfig {
  int players = 2;
  std::uint64_t seed = 0;
  /// 0 is the game's own.
  int tick_rate = 0;
  /// A bit for each seat whose own messages surface here.
  std::uint32_t local_seats = 0;
  /// Each load makes a new object, which loses all that is not in the schema.
  bool fresh_loads = false;
};

/// Carries out a session's requests on a schema game. It knows nothing of where they come from.
class GameRunner final : private detail::MessageSink {
 public:
  static constexpr std::size_t kept_checksums = 2048;

  static Result<std::unique_ptr<GameRunner>> create(const detail::GameType& type, const RunnerConfig& config);
  GameRunner(InputFormat inputs, const RunnerConfig& config);
  GameRunner(const GameRunner&) = delete;
  GameRunner& operator=(const GameRunner&) = delete;

  /// Once a state has been refused, it fails until one has been loaded.
  Result<> carry_out(std::span<const Request> requests);
  void step(const StepRequest& request);
  /// A refused state changes nothing.
  Result<> load(const LoadRequest& request);

  /// Frame 0 is the tick after this one.
  void set_start_tick(TickNumber tick) { start_tick_ = tick; }
  TickNumber start_tick() const { return start_tick_; }

  InputFormat& inputs() { return inputs_; }
  StateFormat& states() { return states_; }
  const RunnerConfig& config() const { return config_; }
  /// Null until a frame has run.
  const void* object() const { return has_run_ ? instance_.object() : nullptr; }
  const Frame& frame() const { return state_.frame; }
  Bytes state() const { return bytes_; }
  std::uint64_t checksum() const { return checksum_; }
  /// Of all that the last step sent, to anyone.
  std::uint64_t messages_checksum() const { return messages_checksum_; }

  /// Frames before this one have run for the last time.
  void confirm(FrameNumber frame) { confirmed_ = frame; }
  std::optional<std::uint64_t> confirmed_checksum(FrameNumber frame) const;

  /// Of an effect that a step here emitted. Its seat is the addressee. Valid until the next call.
  detail::CommandRecord read_message(Bytes effect) { return messages_.read(effect); }

  /// Sees each step before it runs.
  std::function<void(const StepRequest&)> watch;

 private:
  struct KeptChecksum {
    FrameNumber frame = -1;
    std::uint64_t value = 0;
  };

  void gather(Seat seat, const PlayerInput& input);
  void take_piece(Seat seat, const CommandPiece& piece);
  void capture(FrameNumber frame);
  void keep_checksum(FrameNumber frame);
  bool send(Seat seat, std::size_t type, const void* message) override;
  bool broadcast(std::size_t type, const void* message) override;
  void emit(Seat to, std::size_t type, const void* message);

  InputFormat inputs_;
  StateFormat states_;
  RunnerConfig config_;
  Instance instance_;
  GameState state_;
  GameState loaded_;
  Buffer bytes_;
  std::uint64_t checksum_ = 0;
  std::uint64_t messages_checksum_ = 0;
  std::vector<KeptChecksum> checksums_;
  TickNumber start_tick_ = 0;
  FrameNumber confirmed_ = -1;
  bool has_run_ = false;
  Result<> last_load_;

  // Of the step that is running.
  const StepRequest* request_ = nullptr;
  std::vector<Seat> joins_;
  std::vector<Seat> leaves_;
  std::vector<Seat> players_;
  std::vector<detail::CommandRecord> commands_;
  /// These three are by seat.
  std::vector<detail::PlayerState> seats_;
  std::vector<Lanes> controls_;
  std::vector<Lanes> command_lanes_;
  MessageEffects messages_;
};

}  // namespace tickline::rollback
