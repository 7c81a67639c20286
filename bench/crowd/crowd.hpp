#pragma once

#include <tickline/game.hpp>

/// A square field on which everything keeps moving, and players see 50 m around them.
namespace crowd {

using tickline::Fixed;
using tickline::Vec2;

inline constexpr double sight = 50;

struct Walker {
  Vec2 position;
  tickline::Angle heading;

  static constexpr void fields(auto& self, auto& field) {
    field("position", self.position, tickline::Range{-4096, 4096}, tickline::Precision{1.0 / 256},
          tickline::interpolated);
    field("heading", self.heading, tickline::interpolated);
  }
};

struct Crowd {
  static constexpr auto type_name = "crowd";

  struct Input {
    int move_x = 0;
    int move_y = 0;

    static constexpr void fields(auto& self, auto& field) {
      field("move_x", self.move_x, tickline::Range{-127, 127});
      field("move_y", self.move_y, tickline::Range{-127, 127});
    }
  };

  tickline::Table<Walker, 4096> players;
  tickline::Table<Walker, 65535> animals;
  /// Set before the first tick.
  int animal_count = 10000;
  Fixed half_side = 500;
  Fixed players_half_side = 500;

  static constexpr void fields(auto& self, auto& field) {
    field("players", self.players, tickline::Nearby{&Walker::position, sight}, tickline::viewpoint);
    field("animals", self.animals, tickline::Nearby{&Walker::position, sight});
  }

  static void predict(Walker& walker, const Input& input, Fixed dt) {
    if (input.move_x == 0 && input.move_y == 0) return;
    walker.heading = tickline::atan2(Fixed{input.move_y}, Fixed{input.move_x});
    walker.position += Vec2{input.move_x, input.move_y} * (dt * 5) / 127;
  }

  void step(tickline::Tick<Input>& tick) {
    for (; animal_count > 0; --animal_count) place(animals.spawn(), half_side, tick.random());
    for (const tickline::Seat seat : tick.leaves()) players.despawn_owned_by(seat);
    for (const tickline::Seat seat : tick.joins()) place(players.spawn(seat), players_half_side, tick.random());
    for (auto& player : players) predict(player, tick.input(player.owner()), tick.dt());
    for (auto& animal : animals) {
      const int turn = static_cast<int>(static_cast<std::uint32_t>(animal.id()) % 6) * 2 - 5;
      animal.heading += tickline::Angle::from_degrees(tick.dt() * 8 * turn);
      animal.position += direction(animal.heading) * (tick.dt() * 3);
    }
  }

 private:
  static void place(Walker* walker, Fixed reach, tickline::Random& random) {
    if (walker == nullptr) return;
    walker->position = {random.number(-reach, reach), random.number(-reach, reach)};
    walker->heading = random.angle();
  }
};

}  // namespace crowd
