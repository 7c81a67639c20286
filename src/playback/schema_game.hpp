#pragma once

#include "playback/logged_game.hpp"
#include "rollback/game_state.hpp"
#include "rollback/message_effects.hpp"

namespace tickline {

/// A schema game on a relay's log. Its messages are effects.
class SchemaGame final : public LoggedGame, private detail::MessageSink {
 public:
  /// For logs with that many seats.
  SchemaGame(const Game& game, int capacity);
  SchemaGame(const SchemaGame&) = delete;
  SchemaGame& operator=(const SchemaGame&) = delete;

  Result<> start(const LogHeader& header) override;
  void step(const TickInputs& tick, const rollback::StepRequest* effects) override;
  Bytes save() override;
  bool load(Bytes state) override;
  void listen_as(Seat seat) override { own_seat_ = seat; }

  /// Of an effect that a step here emitted. Valid until the next call.
  detail::CommandRecord read_message(Bytes effect) { return messages_.read(effect); }

  rollback::InputFormat& inputs() { return inputs_; }
  const void* object() const { return instance_.object(); }
  const Frame& frame() const { return state_.frame; }

 private:
  void gather_players(const TickInputs& tick);
  void gather_commands(const TickInputs& tick);
  bool send(Seat seat, std::size_t type, const void* message) override;
  bool broadcast(std::size_t type, const void* message) override;

  rollback::InputFormat inputs_;
  rollback::StateFormat states_;
  rollback::MessageEffects messages_;
  Instance instance_;
  rollback::GameState state_;
  rollback::GameState loaded_;
  Buffer saved_;
  int tick_rate_ = 0;
  Seat own_seat_ = Seat::none;

  // Of the step that is running.
  const rollback::StepRequest* effects_ = nullptr;
  std::vector<Seat> joins_;
  std::vector<Seat> rejoins_;
  std::vector<Seat> leaves_;
  std::vector<Seat> players_;
  std::vector<detail::PlayerState> seats_;
  std::vector<Lanes> controls_;
  std::vector<detail::CommandRecord> commands_;
  std::vector<Lanes> command_lanes_;
};

}  // namespace tickline
