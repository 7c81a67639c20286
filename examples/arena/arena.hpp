#pragma once

#include <array>
#include <optional>
#include <tickline/game.hpp>

/// A top-down shooter: three hits destroy a ship and score a point.
namespace arena {

using tickline::Fixed;
using tickline::Vec2;

inline constexpr Vec2 half_size{24, 14};  // metres
inline constexpr Fixed ship_radius = 0.7;
inline constexpr Fixed speed = 9;  // metres a second
inline constexpr Fixed reach = 30;
inline constexpr int full_health = 3;
inline constexpr tickline::Range coordinates{-64, 64};
inline constexpr tickline::Precision fine{1.0 / 256};

struct Pillar {
  Vec2 centre;
  Fixed radius;

  static constexpr void fields(auto& self, auto& field) {
    field("centre", self.centre, coordinates, fine);
    field("radius", self.radius, tickline::Range{0, 8}, fine);
  }
};

inline constexpr std::array<Pillar, 5> level{
    {{{0, 0}, 2.5}, {{-12, -6}, 1.75}, {{12, -6}, 1.75}, {{-12, 6}, 1.75}, {{12, 6}, 1.75}}};

struct Ship {
  Vec2 position;
  tickline::Angle aim;
  int health = full_health;
  int score = 0;
  int cooldown = 0;  // ticks until it can fire
  int respawn = 0;   // ticks until it is back

  static constexpr void fields(auto& self, auto& field) {
    field("position", self.position, coordinates, fine, tickline::interpolated);
    field("aim", self.aim, tickline::interpolated);
    field("health", self.health, tickline::Range{0, full_health});
    field("score", self.score, tickline::Range{0, 9999});
    field("cooldown", self.cooldown, tickline::Range{0, 255});
    field("respawn", self.respawn, tickline::Range{0, 511});
  }
};

struct Beam {
  Vec2 from;
  Vec2 to;
  int life = 8;  // ticks
  bool hit = false;

  static constexpr void fields(auto& self, auto& field) {
    field("from", self.from, coordinates, fine);
    field("to", self.to, coordinates, fine);
    field("life", self.life, tickline::Range{0, 8});
    field("hit", self.hit);
  }
};

/// How far along a ray a circle starts, if the ray meets it.
inline std::optional<Fixed> ray_meets(Vec2 from, Vec2 heading, Vec2 centre, Fixed radius) {
  const Fixed along = dot(centre - from, heading);
  const Fixed aside = cross(centre - from, heading);
  if (along < 0 || abs(aside) > radius) return std::nullopt;
  return max(along - sqrt(radius * radius - aside * aside), 0);
}

struct Arena {
  static constexpr auto type_name = "arena";

  struct Input {
    int move_x = 0;
    int move_y = 0;
    tickline::Angle aim;
    bool aiming = false;  // Otherwise the ship aims where it moves.
    bool fire = false;

    static constexpr void fields(auto& self, auto& field) {
      field("move_x", self.move_x, tickline::Range{-127, 127});
      field("move_y", self.move_y, tickline::Range{-127, 127});
      field("aim", self.aim);
      field("aiming", self.aiming);
      field("fire", self.fire, tickline::once);
    }
  };
  using Tick = tickline::Tick<Input>;

  tickline::Table<Ship, 16> ships;
  tickline::Table<Beam, 64> beams;
  std::array<Pillar, level.size()> pillars = level;

  static constexpr void fields(auto& self, auto& field) {
    field("ships", self.ships);
    field("beams", self.beams);
    field("pillars", self.pillars);
  }

  static void predict(Ship& ship, const Input& input, Fixed dt) {
    if (ship.respawn > 0) return;
    const Vec2 stick{input.move_x, input.move_y};
    if (input.aiming) {
      ship.aim = input.aim;
    } else if (stick != Vec2{}) {
      ship.aim = atan2(stick.y, stick.x);
    }
    ship.position = nearest_free_spot(ship.position + stick / max(length(stick), 127) * (speed * dt));
  }

  void step(Tick& tick) {
    for (const tickline::Seat seat : tick.leaves()) ships.despawn_owned_by(seat);
    for (const tickline::Seat seat : tick.joins()) {
      if (auto* ship = ships.spawn(seat)) place(*ship, tick);
    }
    for (auto& beam : beams) {
      if (--beam.life == 0) beams.despawn(beam.id());
    }
    for (auto& ship : ships) {
      predict(ship, tick.input(ship.owner()), tick.dt());
      if (ship.cooldown > 0) --ship.cooldown;
      if (ship.respawn == 1) place(ship, tick);
      if (ship.respawn > 0) --ship.respawn;
    }
    for (auto& ship : ships) {
      if (tick.input(ship.owner()).fire && ship.respawn == 0 && ship.cooldown == 0) shoot(ship, tick);
    }
    // Ships fall only after everyone has fired, so that no seat wins a tie.
    for (auto& ship : ships) {
      if (ship.health <= 0 && ship.respawn == 0) ship.respawn = 2 * tick.rate();
    }
  }

 private:
  static Vec2 nearest_free_spot(Vec2 spot) {
    for (const Pillar& pillar : level) {
      const Vec2 away = spot - pillar.centre;
      const Fixed clearance = pillar.radius + ship_radius;
      if (length(away) < clearance) spot = pillar.centre + direction(atan2(away.y, away.x)) * clearance;
    }
    const Vec2 limit = half_size - Vec2{ship_radius, ship_radius};
    return {clamp(spot.x, -limit.x, limit.x), clamp(spot.y, -limit.y, limit.y)};
  }

  static void place(tickline::Entity<Ship>& ship, Tick& tick) {
    tickline::Random& random = tick.random();
    ship.position = nearest_free_spot({random.number(-half_size.x, half_size.x), random.number(-12, 12)});
    ship.health = full_health;
    ship.teleport();
  }

  void shoot(tickline::Entity<Ship>& shooter, const Tick& tick) {
    const Vec2 heading = direction(shooter.aim);
    Fixed distance = reach;
    for (const Pillar& pillar : level) {
      distance = min(distance, ray_meets(shooter.position, heading, pillar.centre, pillar.radius).value_or(reach));
    }
    Ship* target = nullptr;
    for (auto& ship : ships) {
      // Where the shooter's screen showed it, so that nobody has to lead a shot by their ping.
      const auto* seen = tick.as_seen_by(shooter.owner(), ship);
      if (&ship == &shooter || seen == nullptr || seen->respawn > 0 || ship.respawn > 0) continue;
      const Fixed at = ray_meets(shooter.position, heading, seen->position, ship_radius).value_or(reach);
      if (at >= distance) continue;
      distance = at;
      target = &ship;
    }
    if (target != nullptr) {
      --target->health;
      if (target->health == 0) ++shooter.score;
    }
    shooter.cooldown = tick.rate() / 4;
    if (auto* beam = beams.spawn(shooter.owner())) {
      beam->from = shooter.position;
      beam->to = shooter.position + heading * distance;
      beam->hit = target != nullptr;
    }
  }
};

}  // namespace arena
