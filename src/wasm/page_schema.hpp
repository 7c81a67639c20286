#pragma once

#include "game/layout.hpp"

namespace tickline::wasm {

/// Tells the page four fields: the state, the input, a struct of the commands and a struct of the messages.
void describe_to_page(const detail::Schema& schema);

/// A schema game's controls, as values that the page changes in place.
class PageInput {
 public:
  /// `layout` outlives it. `game` gives the defaults, unless it is null.
  PageInput(const Layout& layout, const detail::GameType* game);

  double* values() { return values_.data(); }
  /// Takes the presses out of the values, or the next change to any other field would make them again.
  const Lanes& take();

 private:
  const Layout* layout_;
  Lanes taken_;
  Lanes held_;
  std::vector<double> values_;
};

}  // namespace tickline::wasm
