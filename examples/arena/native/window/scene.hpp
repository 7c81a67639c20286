#pragma once

#include "../../arena.hpp"
#include "canvas.hpp"

namespace arena {

inline constexpr Colour night{10, 13, 28, 255};
inline constexpr Colour ink{242, 244, 251, 255};
inline constexpr Colour muted{150, 160, 196, 255};

Colour colour_of(int player);
Point on_page(Vec2 position);

void draw_floor(Canvas& canvas);
/// `own_player` is -1 for a spectator. Nothing is kept from one frame to the next, so a rollback needs no undoing.
void draw_game(Canvas& canvas, const Arena& game, int own_player);

}  // namespace arena
