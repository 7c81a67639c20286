#pragma once

#include <tickline/game.hpp>
#include <vector>

namespace tickline::testing {

struct Walker {
  float x = 0;
  Angle heading;
  int presses = 0;

  static constexpr void fields(auto& self, auto& field) {
    field("x", self.x, Range{-2000, 2000}, Precision{0.01}, interpolated);
    field("heading", self.heading, interpolated);
    field("presses", self.presses, Range{0, 100000});
  }
};

/// Comes back to its sender.
struct Number {
  static constexpr auto type_name = "number";
  int value = 0;
  Seat about = Seat::none;

  static constexpr void fields(auto& self, auto& field) {
    field("value", self.value, Range{-1, 1000000});
    field("about", self.about);
  }
};

struct Bulk {
  static constexpr auto type_name = "bulk";
  Text<15000> text;
  static constexpr void fields(auto& self, auto& field) { field("text", self.text); }
};

/// A game that writes down what the engine tells it.
struct Probe {
  static constexpr auto type_name = "probe";
  static constexpr float speed = 6;
  static constexpr int forbidden_move = 2;

  struct Input {
    int move = 0;
    bool press = false;

    static constexpr void fields(auto& self, auto& field) {
      field("move", self.move, Range{-2, 2});
      field("press", self.press, once);
    }
  };

  Table<Walker, 8> walkers;
  static constexpr void fields(auto& self, auto& field) { field("walkers", self.walkers); }

  std::vector<Seat> joins;
  std::vector<Seat> rejoins;
  std::vector<Seat> leaves;
  std::vector<int> numbers;
  int connected_players = 0;
  std::size_t most_players = 0;
  /// How many messages everyone gets on the next tick.
  int bulk_to_send = 0;
  int numbers_to_send = 0;
  int failed_sends = 0;

  static bool validate(const Input& input) { return input.move != forbidden_move; }
  static bool validate(const Number& number) { return number.value >= 0; }

  static void predict(Walker& walker, const Input& input, Fixed dt) {
    walker.x += static_cast<float>(input.move) * speed * dt.to_float();
    walker.heading += Angle::from_degrees(input.move * 10);
    if (input.press) ++walker.presses;
  }

  void step(Tick<Input, Commands<Number>, Messages<Number, Bulk>>& tick) {
    for (const Seat seat : tick.joins()) walkers.spawn(joins.emplace_back(seat));
    for (const Seat seat : tick.leaves()) walkers.despawn_owned_by(leaves.emplace_back(seat));
    for (const Seat seat : tick.rejoins()) rejoins.push_back(seat);
    most_players = std::max(most_players, tick.players().size());
    for (const auto command : tick.commands()) {
      const Number number = command.get<Number>().value_or(Number{});
      numbers.push_back(number.value);
      tick.send(command.seat(), number);
    }
    for (; bulk_to_send > 0; --bulk_to_send) {
      if (!tick.broadcast(Bulk{std::string(Text<15000>::capacity, 'x')})) ++failed_sends;
    }
    for (; numbers_to_send > 0; --numbers_to_send) tick.broadcast(Number{});
    for (auto& walker : walkers) predict(walker, tick.input(walker.owner()), tick.dt());
    connected_players = 0;
    for (const Seat seat : tick.players()) connected_players += tick.connected(seat) ? 1 : 0;
  }
};

}  // namespace tickline::testing
