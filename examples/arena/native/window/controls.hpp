#pragma once

#include <memory>
#include <optional>

#include "../../arena.hpp"
#include "canvas.hpp"

namespace arena {

/// Keyboard, mouse and the first gamepad, as one input.
class Controls {
 public:
  void handle(const SDL_Event& event);
  /// `ship` is where the player's ship is drawn, for aiming at the pointer.
  Arena::Input read(Point ship);

 private:
  Point stick(SDL_GameControllerAxis x, SDL_GameControllerAxis y) const;
  bool trigger_held() const;

  std::unique_ptr<SDL_GameController, void (*)(SDL_GameController*)> gamepad_{nullptr, SDL_GameControllerClose};
  /// Nothing until the mouse moves, and again once the gamepad is used.
  std::optional<Point> pointer_;
  /// Keeps a click that is over before the next `read`.
  bool clicked_ = false;
};

}  // namespace arena
