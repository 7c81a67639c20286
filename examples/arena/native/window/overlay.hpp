#pragma once

#include "../match.hpp"
#include "canvas.hpp"

namespace arena {

/// Scores and links above the floor, the session below it, and notices on it.
void draw_overlay(Canvas& canvas, const Match& match);

/// Half the players or more are gone, so they may be playing on without this machine.
bool may_be_cut_off(const Match& match);

}  // namespace arena
