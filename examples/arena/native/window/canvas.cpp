#include "canvas.hpp"

#include <array>
#include <numbers>

namespace arena {
namespace {

using Circle = std::array<Point, 48>;

Circle circle(Point centre, float radius) {
  Circle corners;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    corners[i] = centre + towards(2 * std::numbers::pi_v<float> * static_cast<float>(i) / Circle().size()) * radius;
  }
  return corners;
}

}  // namespace

void Canvas::band(Point a, Point b, Colour near, Point c, Point d, Colour far) {
  vertex(a, near);
  vertex(b, near);
  vertex(c, far);
  vertex(b, near);
  vertex(d, far);
  vertex(c, far);
}

void Canvas::fill(Point centre, std::span<const Point> corners, Colour inner, Colour outer) {
  for (std::size_t i = 0; i < corners.size(); ++i) {
    vertex(centre, inner);
    vertex(corners[i], outer);
    vertex(corners[(i + 1) % corners.size()], outer);
  }
}

void Canvas::box(Point corner, Point size, Colour colour) {
  band(corner, corner + Point{size.x, 0}, colour, corner + Point{0, size.y}, corner + size, colour);
}

void Canvas::disc(Point centre, float radius, Colour inner, Colour outer) {
  fill(centre, circle(centre, radius), inner, outer);
}

void Canvas::line(Point from, Point to, float width, Colour colour, float blur) {
  const Point along = towards(std::atan2(to.y - from.y, to.x - from.x));
  const Point across{-along.y, along.x};
  // Longer by half the width at each end, so that corners close and a line of no length is a dot.
  const Point start = from - along * (width / 2);
  const Point end = to + along * (width / 2);
  const Point edge = across * (width / 2);
  const Point halo = across * (width / 2 + blur);
  band(start - edge, end - edge, colour, start + edge, end + edge, colour);
  band(start + edge, end + edge, colour, start + halo, end + halo, faded(colour, 0));
  band(start - edge, end - edge, colour, start - halo, end - halo, faded(colour, 0));
}

void Canvas::outline(std::span<const Point> corners, float width, Colour colour, float blur) {
  for (std::size_t i = 0; i < corners.size(); ++i) {
    line(corners[i], corners[(i + 1) % corners.size()], width, colour, blur);
  }
}

void Canvas::ring(Point centre, float radius, float width, Colour colour) {
  outline(circle(centre, radius), width, colour);
}

void Canvas::draw_on(SDL_Renderer* renderer) {
  SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
  SDL_RenderGeometry(renderer, nullptr, vertices_.data(), static_cast<int>(vertices_.size()), nullptr, 0);
  vertices_.clear();
}

}  // namespace arena
