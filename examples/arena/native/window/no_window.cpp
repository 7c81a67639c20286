#include <stdexcept>

#include "../modes.hpp"

int arena::run_in_window(const Options& /*options*/) {
  throw std::runtime_error(
      "this build has no window, since SDL2 was not found; add --headless, or install libsdl2-dev and build again");
}
