#include "controls.hpp"

#include <utility>

namespace arena {
namespace {

constexpr float dead_zone = 0.2f;

bool held(SDL_Scancode key) { return SDL_GetKeyboardState(nullptr)[key] != 0; }

Point keys_as_stick() {
  const auto either = [](SDL_Scancode letter, SDL_Scancode arrow) { return held(letter) || held(arrow) ? 1.0f : 0.0f; };
  return {either(SDL_SCANCODE_D, SDL_SCANCODE_RIGHT) - either(SDL_SCANCODE_A, SDL_SCANCODE_LEFT),
          either(SDL_SCANCODE_S, SDL_SCANCODE_DOWN) - either(SDL_SCANCODE_W, SDL_SCANCODE_UP)};
}

bool is_pushed(Point stick) { return std::hypot(stick.x, stick.y) > dead_zone; }

int as_axis(float value) { return static_cast<int>(std::lround(127 * std::clamp(value, -1.0f, 1.0f))); }

}  // namespace

void Controls::handle(const SDL_Event& event) {
  if (event.type == SDL_MOUSEMOTION) {
    pointer_ = Point{static_cast<float>(event.motion.x), static_cast<float>(event.motion.y)};
  } else if (event.type == SDL_MOUSEBUTTONDOWN && event.button.button == SDL_BUTTON_LEFT) {
    clicked_ = true;
  } else if (event.type == SDL_CONTROLLERDEVICEADDED && SDL_GameControllerGetAttached(gamepad_.get()) == SDL_FALSE) {
    gamepad_.reset(SDL_GameControllerOpen(event.cdevice.which));
  }
}

Point Controls::stick(SDL_GameControllerAxis x, SDL_GameControllerAxis y) const {
  if (!gamepad_) return {};
  const auto tilt = [&](SDL_GameControllerAxis axis) {
    return static_cast<float>(SDL_GameControllerGetAxis(gamepad_.get(), axis)) / SDL_JOYSTICK_AXIS_MAX;
  };
  const Point both{tilt(x), tilt(y)};
  return is_pushed(both) ? both : Point{};
}

bool Controls::trigger_held() const {
  if (!gamepad_) return false;
  return SDL_GameControllerGetButton(gamepad_.get(), SDL_CONTROLLER_BUTTON_A) != 0 ||
         SDL_GameControllerGetAxis(gamepad_.get(), SDL_CONTROLLER_AXIS_TRIGGERRIGHT) > SDL_JOYSTICK_AXIS_MAX / 4;
}

Arena::Input Controls::read(Point ship) {
  const Point left = stick(SDL_CONTROLLER_AXIS_LEFTX, SDL_CONTROLLER_AXIS_LEFTY);
  const Point right = stick(SDL_CONTROLLER_AXIS_RIGHTX, SDL_CONTROLLER_AXIS_RIGHTY);
  if (is_pushed(left) || is_pushed(right)) pointer_.reset();
  const Point move = keys_as_stick() + left;
  const Point aim = pointer_ ? *pointer_ - ship : right;
  const bool button_held = (SDL_GetMouseState(nullptr, nullptr) & SDL_BUTTON_LMASK) != 0;
  // Floating point is safe here: every machine gets the input as it is quantized, and none works it out again.
  return {.move_x = as_axis(move.x),
          .move_y = as_axis(move.y),
          .aim = atan2(Fixed::from_double(aim.y), Fixed::from_double(aim.x)),
          .aiming = is_pushed(aim),
          .fire = std::exchange(clicked_, false) || button_held || held(SDL_SCANCODE_SPACE) || trigger_held()};
}

}  // namespace arena
