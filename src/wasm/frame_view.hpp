#pragma once

#include "base/time.hpp"
#include "playback/schema_game.hpp"
#include "replication/blend.hpp"

namespace tickline::wasm {

/// A schema game's frames as the page draws them, laid out as `View` says: between the last two ticks, and with what a
/// rollback has moved fading in.
class FrameView {
 public:
  /// `model` outlives it.
  explicit FrameView(const Model& model) : model_(&model) {}

  /// Nothing leads from the last frame to this one.
  void reset(const Frame& frame);
  void handle_load(const Frame& frame);
  void handle_step(TickNumber tick, const Frame& frame);
  /// At a `fraction` of 1, with no rollback, it is exactly the last frame. Valid until the next call.
  const double* values(double fraction, TimePoint now);
  const Frame& frame() const { return current_; }

 private:
  /// Takes a row from where it is to where it was drawn.
  struct Correction {
    std::size_t section = 0;
    std::size_t index = 0;
    Lanes row;
    std::vector<double> change;
    double share = 1;
  };

  void correct(std::size_t section, std::size_t index, const std::uint32_t* old_row, const std::uint32_t* row);
  Correction* find_correction(std::size_t section, std::size_t index);
  void add_row(std::size_t section, std::size_t index, double fraction);

  const Model* model_;
  Frame previous_;
  Frame current_;
  TickNumber tick_ = -1;
  /// What a load replaced, until its tick has run again.
  Frame mistaken_;
  TickNumber mistaken_tick_ = -1;
  std::vector<Correction> corrections_;
  TimePoint drawn_at_;
  RowBlender blender_;
  std::vector<double> numbers_;
};

/// A schema game with its view.
class ShownGame final : public LoggedGame {
 public:
  ShownGame(const Game& game, int capacity) : game_(game, capacity), view_(*game.model) {}

  Result<> start(const LogHeader& header) override;
  void step(const TickInputs& tick, const rollback::StepRequest* effects) override;
  Bytes save() override { return game_.save(); }
  bool load(Bytes state) override;
  void listen_as(Seat seat) override { game_.listen_as(seat); }

  SchemaGame& game() { return game_; }
  FrameView& view() { return view_; }

 private:
  SchemaGame game_;
  FrameView view_;
};

}  // namespace tickline::wasm
