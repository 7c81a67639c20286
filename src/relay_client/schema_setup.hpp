#pragma once

#include "playback/schema_game.hpp"
#include "relay_client/relay_core.hpp"

namespace tickline {

/// The session "" of a schema game, with as many seats as both it and a relay can take.
inline RelaySetup relay_setup_of(const Game& game) {
  return {.request = {.game = game.type->name,
                      .game_version = game.type->version,
                      .repeat_mask = rollback::InputFormat::without_pieces(game, 1).kept_in_a_guess()},
          .capacity = std::min(game.type->max_players, relay::max_players),
          .tick_rate = game.type->tick_rate,
          .schema_hash = game.model->schema_hash()};
}

inline void set_controls(RelayCore& core, SchemaGame& game, const std::uint32_t* lanes) {
  std::array<std::uint8_t, max_relay_controls_bytes> bytes{};
  const std::span<std::uint8_t> controls = std::span(bytes).first(game.inputs().size());
  game.inputs().write_controls(lanes, controls);
  core.set_controls(controls);
}

inline Result<> send_command(RelayCore& core, SchemaGame& game, std::size_t type, const std::uint32_t* lanes,
                             TimePoint now) {
  if (game.inputs().accepts_command(type, lanes))
    return core.send_command(game.inputs().write_command(type, lanes), now);
  return fail("bad_command", "the command " + quoted_text(game.inputs().game().model->schema().commands[type].name) +
                                 " fails the game's validate, or names a seat that the session lacks");
}

}  // namespace tickline
