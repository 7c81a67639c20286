#include "cli/games.hpp"

#include "arena/arena.hpp"
#include "plaza/plaza.hpp"

namespace tickline::cli {

std::span<const detail::GameType* const> built_in_games() {
  static const std::array games{&detail::game_type<plaza::Plaza>(), &detail::game_type<arena::Arena>()};
  return games;
}

}  // namespace tickline::cli
