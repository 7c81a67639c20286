#pragma once

#include <algorithm>
#include <tickline/game.hpp>

struct Runner {
  tickline::Vec2 position;
  bool it = false;
  int frozen = 0;  // ticks until it may move
  int score = 0;

  static constexpr void fields(auto& self, auto& field) {
    field("position", self.position, tickline::Range{-10, 10}, tickline::Precision{1.0 / 256}, tickline::interpolated);
    field("it", self.it);
    field("frozen", self.frozen, tickline::Range{0, 255});
    field("score", self.score, tickline::Range{0, 9999});
  }
};

struct Tagged {
  static constexpr auto type_name = "tagged";
  tickline::Seat seat{};
  static constexpr void fields(auto& self, auto& field) { field("seat", self.seat); }
};

struct Tag {
  static constexpr auto type_name = "tag";

  struct Input {
    int move_x = 0;
    int move_y = 0;
    static constexpr void fields(auto& self, auto& field) {
      field("move_x", self.move_x, tickline::Range{-127, 127});
      field("move_y", self.move_y, tickline::Range{-127, 127});
    }
  };

  tickline::Table<Runner, 16> runners;
  static constexpr void fields(auto& self, auto& field) { field("runners", self.runners); }

  /// Also runs on each client, so that its own runner answers at once.
  static void predict(Runner& runner, const Input& input, tickline::Fixed dt) {
    const int speed = runner.it ? 6 : 5;  // metres a second
    if (runner.frozen == 0) runner.position += normalized(tickline::Vec2{input.move_x, input.move_y}) * (dt * speed);
    runner.frozen = std::max(runner.frozen - 1, 0);
  }

  void step(tickline::Tick<Input, tickline::Commands<>, tickline::Messages<Tagged>>& tick) {
    for (const auto seat : tick.leaves()) runners.despawn_owned_by(seat);
    for (const auto seat : tick.joins()) runners.spawn(seat)->position = direction(tick.random().angle()) * 8;
    for (auto& runner : runners) predict(runner, tick.input(runner.owner()), tick.dt());

    const auto it = std::ranges::max_element(runners, {}, &Runner::it);  // The first runner, if nobody is it.
    if (it != runners.end()) it->it = true;
    for (auto& runner : runners) {
      if (runner.it || it->frozen > 0 || length(runner.position - it->position) > 1) continue;
      std::swap(runner.it, it->it);
      runner.frozen = tick.rate();  // No tagging straight back.
      ++it->score;
      tick.broadcast(Tagged{runner.owner()});
      break;
    }
  }
};
