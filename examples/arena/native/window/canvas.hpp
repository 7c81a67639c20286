#pragma once

#include <SDL.h>

#include <cmath>
#include <span>
#include <vector>

namespace arena {

/// On the page, which is `page_size` whatever the window's size.
struct Point {
  float x = 0;
  float y = 0;

  friend constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Point operator*(Point a, float scale) { return {a.x * scale, a.y * scale}; }
};

inline constexpr Point page_size{1280, 832};

inline Point towards(float radians) { return {std::cos(radians), std::sin(radians)}; }

using Colour = SDL_Color;

constexpr Colour faded(Colour colour, float opacity) {
  return {colour.r, colour.g, colour.b, static_cast<Uint8>(static_cast<float>(colour.a) * opacity)};
}

/// Gathers smooth-edged shapes, and draws them in one call.
class Canvas {
 public:
  /// `corners` go round a shape, all of which can be seen from `centre`.
  void fill(Point centre, std::span<const Point> corners, Colour inner, Colour outer);
  void box(Point corner, Point size, Colour colour);
  void disc(Point centre, float radius, Colour inner, Colour outer);
  void glow(Point centre, float radius, Colour colour) { disc(centre, radius, colour, faded(colour, 0)); }

  /// Fades out over `blur` on each side.
  void line(Point from, Point to, float width, Colour colour, float blur = 1);
  void outline(std::span<const Point> corners, float width, Colour colour, float blur = 1);
  void ring(Point centre, float radius, float width, Colour colour);

  /// Leaves the canvas empty.
  void draw_on(SDL_Renderer* renderer);

 private:
  void band(Point a, Point b, Colour near, Point c, Point d, Colour far);
  void vertex(Point at, Colour colour) { vertices_.push_back({{at.x, at.y}, colour, {}}); }

  std::vector<SDL_Vertex> vertices_;
};

}  // namespace arena
