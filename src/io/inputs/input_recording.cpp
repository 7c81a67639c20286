#include <tickline/input_recording.hpp>

#include "game/instance.hpp"
#include "io/inputs/inputs_file.hpp"

namespace tickline::detail {

struct AnyInputRecording::Contents {
  Contents(Game type, InputsFile::Fitted file)
      : game(std::move(type)), fitted(std::move(file)), steering(game.model->input(), &fitted.inputs) {}

  Game game;
  InputsFile::Fitted fitted;
  Steering steering;
};

Result<AnyInputRecording> AnyInputRecording::load(const GameType& type, const std::filesystem::path& path) {
  const auto game = Game::from(type);
  if (!game) return std::unexpected(game.error());
  const auto file = InputsFile::read(path);
  if (!file) return std::unexpected(file.error());
  auto fitted = file->fit_to(*game->model);
  if (!fitted) return std::unexpected(fitted.error());
  AnyInputRecording recording;
  recording.contents_ = std::make_shared<Contents>(*game, *std::move(fitted));
  return recording;
}

const std::string& AnyInputRecording::notice() const { return contents_->fitted.notice; }

Record AnyInputRecording::record(std::size_t player, TickNumber tick) {
  const Game& game = contents_->game;
  return {&game.model->input(), contents_->steering.controls(player, tick, game.type->tick_rate).data()};
}

}  // namespace tickline::detail
