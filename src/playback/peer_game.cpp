#include "playback/peer_game.hpp"

namespace tickline {

Result<> PeerGame::start(const LogHeader& header) {
  auto made = rollback::GameRunner::create(
      *game_.type, {.players = header.capacity, .seed = header.seed, .tick_rate = header.tick_rate});
  if (!made || header.schema_hash != game_.model->schema_hash() ||
      header.repeat_mask != (*made)->inputs().kept_in_a_guess()) {
    return fail("schema_mismatch", "the log is of " + quoted_text(header.game) + " with another schema than this " +
                                       quoted_text(game_.type->name) + "; use the build that played it");
  }
  runner_ = *std::move(made);
  return {};
}

void PeerGame::step(const TickInputs& tick, const rollback::StepRequest* /*effects*/) {
  inputs_.assign(static_cast<std::size_t>(runner_->config().players), {rollback::InputStatus::disconnected, {}});
  for (std::size_t i = 0; i < tick.players.size(); ++i) {
    if (!tick.players[i].left)
      inputs_[index_of(tick.players[i].seat)] = {rollback::InputStatus::confirmed, tick.controls_of(i)};
  }
  runner_->step({tick.number - 1, inputs_, false, nullptr});
}

}  // namespace tickline
