#pragma once

#include <tickline/game.hpp>

namespace tickline::rollback::testing {

/// Counts all that it is told, so that anything lost or doubled shows in its state.
struct Tally {
  static constexpr auto type_name = "tally";
  static constexpr int max_players = 4;
  static constexpr int forbidden_speed = 13;
  static constexpr Range counts{0, 1'000'000};

  struct Input {
    int speed = 5;
    bool press = false;
    Seat target = Seat::none;

    static constexpr void fields(auto& self, auto& field) {
      field("speed", self.speed, Range{-20, 20});
      field("press", self.press, once);
      field("target", self.target);
    }
  };
  struct Note {
    static constexpr auto type_name = "note";
    int number = 0;
    Text<200> text;

    static constexpr void fields(auto& self, auto& field) {
      field("number", self.number, counts);
      field("text", self.text);
    }
  };
  struct Pressed {
    static constexpr auto type_name = "pressed";
    Seat seat = Seat::none;

    static constexpr void fields(auto& self, auto& field) { field("seat", self.seat); }
  };
  struct Counts {
    int joins = 0;
    int leaves = 0;
    int presses = 0;
    int notes = 0;
    int notes_in_order = 0;
    int speed = 0;
    int key = 0;
    bool connected = false;

    static constexpr void fields(auto& self, auto& field) {
      field("joins", self.joins, counts);
      field("leaves", self.leaves, counts);
      field("presses", self.presses, counts);
      field("notes", self.notes, counts);
      field("notes_in_order", self.notes_in_order, counts);
      field("speed", self.speed, Range{-20, 20});
      field("key", self.key, Range{0, 255});
      field("connected", self.connected);
    }
  };

  std::array<Counts, max_players> seats;
  int number = 0;
  int rate = 0;
  int dice = 0;

  static constexpr void fields(auto& self, auto& field) {
    field("seats", self.seats);
    field("number", self.number, counts);
    field("rate", self.rate, counts);
    field("dice", self.dice, counts);
  }

  static bool validate(const Input& input) { return input.speed != forbidden_speed; }
  static bool validate(const Note& note) { return note.number != counts.max; }

  void step(Tick<Input, Commands<Note>, Messages<Note, Pressed>>& tick) {
    number = static_cast<int>(tick.number());
    rate = tick.rate();
    dice = tick.random().integer(0, 1'000'000);
    for (const Seat seat : tick.joins()) ++seats[index_of(seat)].joins;
    for (const Seat seat : tick.leaves()) ++seats[index_of(seat)].leaves;
    for (std::size_t index = 0; index < seats.size(); ++index) {
      const auto seat = static_cast<Seat>(index);
      seats[index].speed = tick.input(seat).speed;
      seats[index].key = tick.key(seat)[0];
      seats[index].connected = tick.connected(seat);
      if (!tick.input(seat).press) continue;
      ++seats[index].presses;
      // A guess that seat 0 stands still, or doesn't, makes messages that turn out wrong.
      if (tick.input(Seat{0}).speed != 0) tick.broadcast(Pressed{seat});
    }
    for (const auto command : tick.commands()) {
      const Note note = command.get<Note>().value_or(Note{});
      Counts& sender = seats[index_of(command.seat())];
      if (note.number == sender.notes) ++sender.notes_in_order;
      ++sender.notes;
      tick.send(command.seat(), note);
    }
  }
};

}  // namespace tickline::rollback::testing
