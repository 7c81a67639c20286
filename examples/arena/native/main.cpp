#include <exception>
#include <iostream>

#include "modes.hpp"

int main(int argc, char** argv) {
  try {
    const auto options = arena::read_options(argc, argv);
    if (!options) return options.error();
    return options->headless ? arena::run_headless(*options) : arena::run_in_window(*options);
  } catch (const std::exception& error) {
    std::cerr << "arena_p2p: " << error.what() << '\n';
    return 1;
  }
}
