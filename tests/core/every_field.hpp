#pragma once

#include <cmath>
#include <limits>
#include <tickline/game.hpp>

namespace tickline::testing {

enum class Colour : std::uint8_t { red, green, blue };

struct Inner {
  std::int8_t small = 0;
  Vec2 point;

  static constexpr void fields(auto& self, auto& field) {
    field("small", self.small, Range{-100, 100});
    field("point", self.point, Range{-8, 8}, Precision{0.01}, interpolated);
  }
};

/// Has each type of field, and changes them smoothly, wildly or not at all.
struct Everything {
  bool flag = false;
  int count = 0;
  std::uint32_t wide = 0;
  std::int64_t offset = 5'000'000'000;
  std::uint16_t constant = 7;
  Colour colour = Colour::red;
  Fixed exact;
  float rough = 0;
  double fine = 0;
  Vec3 position;
  Vec3f velocity;
  Quat rotation;
  Quatf look;
  Angle heading;
  Angle precise;
  Text<13> name;
  std::array<std::int16_t, 3> scores{};
  std::array<Inner, 2> parts;
  Seat friend_seat = Seat::none;
  EntityId target{};

  static constexpr void fields(auto& self, auto& field) {
    field("flag", self.flag);
    field("count", self.count, Range{-1000, 1000});
    field("wide", self.wide, Range{0, 0xffffffffU});
    field("offset", self.offset, Range{5'000'000'000, 5'000'000'100});
    field("constant", self.constant, Range{7, 7});
    field("colour", self.colour, Names{"red", "green", "blue"});
    field("exact", self.exact, Range{-30000, 30000}, interpolated);
    field("rough", self.rough, Range{-10, 250}, Precision{0.1});
    field("fine", self.fine, Range{-1, 1}, Precision{1e-9});
    field("position", self.position, Range{-512, 512}, Precision{1.0 / 256}, interpolated);
    field("velocity", self.velocity, Range{-40, 40});
    field("rotation", self.rotation, Bits{14}, interpolated);
    field("look", self.look, Bits{6});
    field("heading", self.heading, Bits{5}, interpolated);
    field("precise", self.precise, Bits{32});
    field("name", self.name);
    field("scores", self.scores, Range{-5, 20000});
    field("parts", self.parts);
    field("friend_seat", self.friend_seat);
    field("target", self.target);
  }

  void drift(Random& random) {
    count += 3;
    wide += 50'000'000;
    exact += Fixed{count} / 100;
    fine += 0.001;
    position += Vec3{0.1, 0, Fixed{count} / 1000};
    rotation = rotation * Quat::around(normalized(Vec3{1, 2, 3}), Angle::from_degrees(7));
    heading += Angle::from_degrees(34);
    precise -= Angle::from_raw(123'456'789);
    parts[1].point.x += random.number(-0.1, 0.1);
  }

  /// Gives each field, with that chance, any value: also one out of range or not a number.
  void scramble(Random& random, Fixed chance) {
    const auto maybe = [&]<class T>(T& member, auto value) {
      if (random.chance(chance)) member = static_cast<T>(value);
    };
    const auto real = [&](Fixed reach) {
      constexpr std::array odd{std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity(),
                               -std::numeric_limits<float>::infinity(), 1e30F, 0.0F};
      return random.chance(0.1) ? odd.at(random.next() % odd.size()) : random.number(-reach, reach).to_float();
    };
    const auto unit = [&] { return random.chance(0.3) ? Fixed{random.integer(-1, 1)} : random.number(-1, 1); };
    constexpr std::array names{"", "Ada", "żółć 🙂🙂🙂", "thirteen byte", "bad \xff byte"};
    maybe(flag, random.chance(0.5));
    maybe(count, random.integer(-1500, 1500));
    maybe(wide, random.next());
    maybe(offset, 4'999'999'990 + random.integer(0, 120));
    maybe(colour, random.integer(0, 4));
    maybe(exact, random.number(-40000, 40000));
    maybe(rough, real(300));
    maybe(fine, real(2));
    maybe(position, Vec3{random.number(-600, 600), unit(), unit()});
    maybe(velocity, Vec3f{real(50), real(50), real(50)});
    maybe(rotation, Quat{unit(), unit(), unit(), unit()});
    maybe(look, Quatf{real(1), real(1), real(1), real(1)});
    maybe(heading, random.angle());
    maybe(precise, random.angle());
    maybe(name, names.at(random.next() % names.size()));
    maybe(scores.at(random.next() % 3), random.integer(-10, 30000));
    maybe(parts[0].small, random.integer(-128, 127));
    maybe(friend_seat, random.next() % 0x10000);
    maybe(target, random.next() % 0x100000000);
  }
};

/// A world whose entities come, go and change at random.
template <std::size_t Capacity>
struct Churn {
  static constexpr auto type_name = "churn";
  struct Input {};

  Everything global;
  std::array<int, 200> tiles{};
  Table<Everything, Capacity> things;
  Table<Inner, 5> others;

  static constexpr void fields(auto& self, auto& field) {
    field("things", self.things);
    field("global", self.global);
    field("others", self.others);
    field("tiles", self.tiles, Range{0, 255});
  }

  void step(Tick<Input>& tick) {
    Random& random = tick.random();
    global.scramble(random, 0.02);
    if (random.chance(0.2)) tiles.at(random.next() % tiles.size()) = random.integer(0, 255);
    for (auto& thing : things) {
      const std::uint32_t habit = static_cast<std::uint32_t>(thing.id()) % 4;
      if (habit >= 2) thing.drift(random);
      if (habit % 2 == 1) thing.scramble(random, 0.01);
      if (random.chance(0.003)) thing.teleport();
      if (random.chance(0.003)) thing.set_owner(static_cast<Seat>(random.integer(0, 3)));
      if (random.chance(0.005)) things.despawn(thing.id());
    }
    while (random.chance(things.size() < Capacity * 3 / 4 ? Fixed{0.9} : Fixed{0.05})) {
      if (auto* thing = things.spawn()) thing->scramble(random, 0.5);
    }
    for (auto& other : others) {
      if (random.chance(0.3)) others.despawn(other.id());
    }
    if (random.chance(0.5)) others.spawn();
  }
};

}  // namespace tickline::testing
