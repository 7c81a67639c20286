#pragma once

#include <string_view>

#include "canvas.hpp"

namespace arena {

enum class Align : std::uint8_t { left, centre, right };

/// In capitals made of lines, so that the example needs no font file. `at` is on the top edge. A letter takes as much
/// of the line as it is high.
void write(Canvas& canvas, std::string_view text, Point at, float height, Colour colour, Align align = Align::left);

}  // namespace arena
