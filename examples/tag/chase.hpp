#pragma once

#include "tag.hpp"

/// Stands in for a gamepad: runs at the nearest runner when it, and away otherwise.
inline Tag::Input chase(const Tag& world, tickline::Seat seat) {
  const Runner* self = world.runners.owned_by(seat);
  if (self == nullptr) return {};
  tickline::Vec2 nearest;
  for (const Runner& other : world.runners) {
    const tickline::Vec2 way = other.position - self->position;
    if (&other != self && (nearest == tickline::Vec2{} || length(way) < length(nearest))) nearest = way;
  }
  const tickline::Vec2 stick = normalized(nearest) * (self->it ? 127 : -127);
  return {static_cast<int>(round(stick.x)), static_cast<int>(round(stick.y))};
}
