#pragma once

#include "../arena.hpp"

namespace arena {

/// Wanders, and shoots at the nearest ship with a shaky hand.
inline Arena::Input autopilot(const Arena& game, tickline::Seat seat, tickline::TickNumber frame) {
  const auto* own = game.ships.owned_by(seat);
  if (own == nullptr) return {};
  tickline::Random whim(static_cast<std::uint64_t>(frame / 30) * 16 + index_of(seat));
  const Vec2 goal{whim.number(-half_size.x, half_size.x), whim.number(-half_size.y, half_size.y)};
  const Vec2 stick = normalized(goal - own->position) * 127;
  Arena::Input input{.move_x = static_cast<int>(round(stick.x)), .move_y = static_cast<int>(round(stick.y))};

  const auto shake = tickline::Angle::from_degrees(whim.number(-5, 5));
  Fixed nearest = reach;
  for (const auto& ship : game.ships) {
    const Vec2 to = ship.position - own->position;
    if (&ship == own || ship.respawn > 0 || length(to) >= nearest) continue;
    nearest = length(to);
    input.aim = atan2(to.y, to.x) + shake;
    input.aiming = true;
  }
  input.fire = input.aiming && whim.chance(0.6);
  return input;
}

}  // namespace arena
