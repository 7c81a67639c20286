// Plays a seeded match of arena through the rollback runner, and prints the checksum of every frame.
// tests/e2e/determinism.test.mjs builds it with each compiler.

#include <cinttypes>
#include <cstdio>

#include "arena/native/autopilot.hpp"
#include "rollback/game_runner.hpp"

namespace {

using namespace tickline;
using arena::Arena;
using rollback::FrameNumber;
using rollback::InputStatus;

constexpr std::size_t players = 4;
constexpr FrameNumber frames = 6000;

/// Two players hunt. The others press anything, so that every length of stick and both ways of aiming occur.
Arena::Input choose_input(const Arena* game, std::size_t player, FrameNumber frame) {
  if (player < 2 && game != nullptr) return arena::autopilot(*game, static_cast<Seat>(player), frame);
  Random random(static_cast<std::uint64_t>(frame / 20) * players + player);
  return {.move_x = random.integer(-127, 127),
          .move_y = random.integer(-127, 127),
          .aim = random.angle(),
          .aiming = random.chance(0.5),
          .fire = random.chance(0.5)};
}

void step(rollback::GameRunner& runner, FrameNumber frame) {
  const Layout& layout = runner.inputs().game().model->input();
  std::array<Buffer, players> bytes;
  std::array<rollback::PlayerInput, players> inputs;
  for (std::size_t player = 0; player < players; ++player) {
    const Arena::Input input = choose_input(static_cast<const Arena*>(runner.object()), player, frame);
    Lanes lanes(layout.size());
    layout.object_to_lanes(&input, lanes.data());
    bytes[player].resize(runner.inputs().size());
    const bool away = player == 3 && frame / 500 % 4 == 2;
    if (!away) runner.inputs().write_controls(lanes.data(), bytes[player]);
    inputs[player] = {away ? InputStatus::disconnected : InputStatus::confirmed, bytes[player]};
  }
  runner.step({frame, inputs, false, nullptr});
}

}  // namespace

int main() {
  const auto created = rollback::GameRunner::create(detail::game_type<Arena>(), {.players = players, .seed = 7});
  if (!created) return 1;
  rollback::GameRunner& runner = **created;
  int shots = 0;
  int deaths = 0;
  int respawns = 0;
  for (FrameNumber frame = 0; frame < frames; ++frame) {
    if (frame % 10 == 9) {
      const Buffer saved(runner.state().begin(), runner.state().end());
      step(runner, frame);
      if (!runner.load({frame, saved})) return 1;
    }
    step(runner, frame);
    std::printf("%016" PRIx64 "\n", runner.checksum());

    const Arena& game = *static_cast<const Arena*>(runner.object());
    for (const auto& beam : game.beams) shots += beam.life == arena::Beam{}.life ? 1 : 0;
    for (const auto& ship : game.ships) {
      deaths += ship.respawn == 2 * runner.config().tick_rate ? 1 : 0;
      respawns += ship.respawn == 1 ? 1 : 0;
    }
  }
  std::printf("%d shots, %d deaths, %d respawns\n", shots, deaths, respawns);
}
