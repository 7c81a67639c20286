#include "lettering.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace arena {
namespace {

/// A character, then its strokes. A stroke is a run of points, each an x from 0 to 4 and a y from 0 down to 6 or so.
constexpr auto glyphs = std::to_array<std::string_view>({
    "? 01103041422324 2626",
    " ",
    "A 060110304146 0444",
    "B 33444536060030414233 0333",
    "C 4130100105163645",
    "D 00304145360600",
    "E 40000646 0333",
    "F 400006 0333",
    "G 41301001051636454323",
    "H 0006 4046 0343",
    "I 1030 2026 1636",
    "J 4045361605",
    "K 0006 401346 0313",
    "L 000646",
    "M 0600234046",
    "N 06004640",
    "O 103041453616050110",
    "P 06003041423303",
    "Q 103041453616050110 2447",
    "R 06003041423303 2346",
    "S 413010010213334445361605",
    "T 0040 2026",
    "U 000516364540",
    "V 002640",
    "W 0006234640",
    "X 0046 4006",
    "Y 002340 2326",
    "Z 00400646",
    "0 103041453616050110 3214",
    "1 112026 1636",
    "2 01103041420646",
    "3 0110304142334445361605 2333",
    "4 36300444",
    "5 400002324345361605",
    "6 30100105163645443303",
    "7 004016",
    "8 130201103041423313040516364544 4433",
    "9 16364541301001021343",
    ". 2626",
    ", 2517",
    ": 2222 2525",
    "; 2222 2517",
    "- 1333",
    "+ 0343 2125",
    "_ 0747",
    "/ 0640",
    "% 0640 0101 4545",
    "' 2021",
    "\" 1011 3031",
    "( 30212536",
    ") 10212516",
    "[ 30101636",
    "] 10303616",
});

void write_glyph(Canvas& canvas, char character, Point at, float unit, Colour colour) {
  const auto capital = static_cast<char>(std::toupper(static_cast<unsigned char>(character)));
  const auto* found = std::ranges::find(glyphs, capital, &std::string_view::front);
  const std::string_view glyph = found == glyphs.end() ? glyphs[0] : *found;
  const auto point = [&](std::size_t i) {
    return at + Point{static_cast<float>(glyph[i] - '0'), static_cast<float>(glyph[i + 1] - '0')} * unit;
  };
  for (std::size_t i = 2; i + 3 < glyph.size();) {
    if (glyph[i + 2] == ' ') {
      i += 3;
    } else {
      const bool dot = glyph.substr(i, 2) == glyph.substr(i + 2, 2);
      canvas.line(point(i), point(i + 2), unit * (dot ? 1.1f : 0.55f), colour, dot ? 0 : 0.8f);
      i += 2;
    }
  }
}

}  // namespace

void write(Canvas& canvas, std::string_view text, Point at, float height, Colour colour, Align align) {
  const float width = height * (static_cast<float>(text.size()) - 1.0f / 3);
  if (align != Align::left) at.x -= align == Align::centre ? width / 2 : width;
  for (const char character : text) {
    write_glyph(canvas, character, at, height / 6, colour);
    at.x += height;
  }
}

}  // namespace arena
