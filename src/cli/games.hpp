#pragma once

#include <span>
#include <tickline/detail/game_type.hpp>

namespace tickline::cli {

/// The games that are linked into the program.
std::span<const detail::GameType* const> built_in_games();

}  // namespace tickline::cli
