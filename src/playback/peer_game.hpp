#pragma once

#include "playback/logged_game.hpp"
#include "rollback/game_runner.hpp"

namespace tickline {

/// A schema game on the log of a peer-to-peer match, where commands are pieces within the controls. It has no effects.
/// Nothing may be called before `start` has succeeded.
class PeerGame final : public LoggedGame {
 public:
  explicit PeerGame(Game game) : game_(std::move(game)) {}

  Result<> start(const LogHeader& header) override;
  void step(const TickInputs& tick, const rollback::StepRequest* effects) override;
  Bytes save() override { return runner_->state(); }
  bool load(Bytes state) override { return runner_->load({0, state}).has_value(); }

  const Frame& frame() const { return runner_->frame(); }

 private:
  Game game_;
  std::unique_ptr<rollback::GameRunner> runner_;
  std::vector<rollback::PlayerInput> inputs_;
};

}  // namespace tickline
