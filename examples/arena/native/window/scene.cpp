#include "scene.hpp"

#include <string>

#include "lettering.hpp"

namespace arena {
namespace {

constexpr float metre = 25;
constexpr Colour neon{91, 140, 255, 255};
constexpr Colour pale{143, 176, 255, 255};

int player_of(const auto& entity) { return static_cast<int>(index_of(entity.owner())); }

void draw_pillar(Canvas& canvas, const Pillar& pillar) {
  const Point centre = on_page(pillar.centre);
  const float radius = pillar.radius.to_float() * metre;
  canvas.glow(centre, radius * 1.7f, faded(neon, 0.45f));
  canvas.disc(centre, radius, {52, 66, 127, 255}, {18, 23, 51, 255});
  canvas.ring(centre, radius, 1.5f, pale);
  canvas.ring(centre, radius * 0.6f, 0.5f, {70, 92, 170, 255});
  canvas.glow(centre, radius * 0.4f, pale);
}

void draw_beam(Canvas& canvas, const tickline::Entity<Beam>& beam) {
  const float strength = static_cast<float>(beam.life) / static_cast<float>(Beam{}.life);
  const Colour colour = faded(colour_of(player_of(beam)), strength);
  const Point from = on_page(beam.from);
  const Point to = on_page(beam.to);
  canvas.line(from, to, 2, faded(colour, 0.6f), 9);
  canvas.line(from, to, 2 * strength, faded(ink, strength));
  canvas.glow(to, beam.hit ? 44 : 18, colour);
}

void draw_wreck(Canvas& canvas, const tickline::Entity<Ship>& ship) {
  constexpr float respawn_frames = 120;
  const float age = std::min((respawn_frames - static_cast<float>(ship.respawn)) / 45, 1.0f);
  const Colour colour = faded(colour_of(player_of(ship)), 1 - age);
  const Point centre = on_page(ship.position);
  const float spread = 90 * std::sqrt(age);
  canvas.ring(centre, 14 * static_cast<float>(ship.respawn) / respawn_frames, 1,
              faded(colour_of(player_of(ship)), 0.5f));
  canvas.glow(centre, 30 + spread, faded(colour, 0.6f));
  for (int i = 0; i < 16; ++i) {
    const Point way = towards(2.4f * static_cast<float>(i)) * (0.5f + static_cast<float>(i % 4) / 6);
    canvas.line(centre + way * spread, centre + way * (spread + 16), 1.5f, colour);
  }
}

void draw_ship(Canvas& canvas, const tickline::Entity<Ship>& ship, bool own) {
  const Colour colour = colour_of(player_of(ship));
  const Point centre = on_page(ship.position);
  const float aim = ship.aim.radians().to_float();
  const float size = ship_radius.to_float() * metre;
  const std::array hull{centre + towards(aim) * (1.25f * size), centre + towards(aim + 2.4f) * size,
                        centre - towards(aim) * (0.35f * size), centre + towards(aim - 2.4f) * size};
  canvas.glow(centre, 2.8f * size, faded(colour, 0.35f));
  if (own) canvas.line(hull[0], centre + towards(aim) * (5 * size), 0.5f, faded(colour, 0.4f));
  canvas.fill(centre, hull, ink, colour);
  canvas.outline(hull, 1, colour);
  for (int pip = 0; pip < full_health; ++pip) {
    const Point corner = centre + Point{static_cast<float>(pip) * 11 - 15, 1.6f * size};
    canvas.box(corner, {8, 4}, faded(colour, pip < ship.health ? 1 : 0.2f));
  }
  const std::string name = own ? "you" : "P" + std::to_string(player_of(ship) + 1);
  write(canvas, name, centre - Point{0, 2.3f * size}, 10, own ? ink : muted, Align::centre);
}

}  // namespace

Colour colour_of(int player) {
  constexpr std::array<Colour, 4> colours{
      {{255, 131, 71, 255}, {78, 230, 168, 255}, {92, 200, 255, 255}, {226, 130, 255, 255}}};
  return colours[static_cast<std::size_t>(player) % colours.size()];
}

Point on_page(Vec2 position) { return page_size * 0.5f + Point{position.x.to_float(), position.y.to_float()} * metre; }

void draw_floor(Canvas& canvas) {
  const Point low = on_page(-half_size);
  const Point high = on_page(half_size);
  const std::array walls{low, Point{high.x, low.y}, high, Point{low.x, high.y}};
  canvas.outline(walls, 1, faded(neon, 0.35f), 12);
  canvas.box(low, high - low, {13, 17, 41, 255});
  canvas.glow(on_page({}), (high.y - low.y) / 2, faded(neon, 0.14f));
  for (Fixed x = 2 - half_size.x; x < half_size.x; x += 2) {
    canvas.box(on_page({x, -half_size.y}), {1, high.y - low.y}, faded(neon, 0.1f));
  }
  for (Fixed y = 2 - half_size.y; y < half_size.y; y += 2) {
    canvas.box(on_page({-half_size.x, y}), {high.x - low.x, 1}, faded(neon, 0.1f));
  }
  canvas.outline(walls, 1.5f, pale);
}

void draw_game(Canvas& canvas, const Arena& game, int own_player) {
  for (const Pillar& pillar : game.pillars) draw_pillar(canvas, pillar);
  for (const auto& beam : game.beams) draw_beam(canvas, beam);
  for (const auto& ship : game.ships) {
    if (ship.respawn > 0) {
      draw_wreck(canvas, ship);
    } else {
      draw_ship(canvas, ship, player_of(ship) == own_player);
    }
  }
}

}  // namespace arena
