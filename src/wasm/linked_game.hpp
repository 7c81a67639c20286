#pragma once

#include <tickline/detail/game_type.hpp>

namespace tickline::wasm {

/// The game that this module was built for; null if it takes any server's schema. CMake writes the definition.
const detail::GameType* linked_game();

}  // namespace tickline::wasm
