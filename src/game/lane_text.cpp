#include "game/lane_text.hpp"

#include <array>
#include <charconv>

namespace tickline {
namespace {

/// Lanes have 32 bits, so 12 digits tell any two apart and hide the noise of a decimal step.
std::string number_text(double value) {
  std::array<char, 32> digits{};
  const auto written =
      std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::general, 12);
  return {digits.data(), written.ptr};
}

std::string seat_text(std::uint32_t lane) { return lane == index_of(Seat::none) ? "none" : std::to_string(lane); }

std::string value_text(const Layout& layout, const Leaf& leaf, const std::uint32_t* row) {
  const std::uint32_t* lanes = row + leaf.first_lane;
  if (leaf.kind == Kind::boolean) return *lanes == 0 ? "false" : "true";
  if (leaf.kind == Kind::seat) return seat_text(*lanes);
  if (leaf.kind == Kind::text) {
    const std::string_view text(reinterpret_cast<const char*>(lanes), leaf.count);
    return quoted_text(text.substr(0, text.find('\0')));
  }
  std::vector<double> values(layout.size());
  layout.dequantize(row, values.data());
  const double value = values[leaf.first_lane];
  if (leaf.kind == Kind::integer) return std::to_string(static_cast<std::int64_t>(value));
  std::string text = number_text(value);
  for (std::size_t part = 1; part < leaf.lane_count; ++part) text += ", " + number_text(values[leaf.first_lane + part]);
  return leaf.lane_count == 1 ? text : "(" + text + ")";
}

}  // namespace

std::optional<RowDifference> find_row_difference(const Section& section, const std::uint32_t* first,
                                                 const std::uint32_t* second) {
  const auto lane = static_cast<std::size_t>(std::mismatch(first, first + section.stride(), second).first - first);
  if (lane == section.stride()) return std::nullopt;
  for (const Leaf& leaf : section.layout.leaves()) {
    if (lane >= leaf.first_lane + leaf.lane_count) continue;
    return RowDifference{leaf.path, value_text(section.layout, leaf, first), value_text(section.layout, leaf, second)};
  }
  if (lane == section.owner_lane()) return RowDifference{"owner()", seat_text(first[lane]), seat_text(second[lane])};
  if (lane == section.jumps_lane())
    return RowDifference{"teleport() count", std::to_string(first[lane]), std::to_string(second[lane])};
  if (lane == section.identity_lane()) {
    return RowDifference{"spawn count", std::to_string(generation_of(first[lane])),
                         std::to_string(generation_of(second[lane]))};
  }
  return RowDifference{"index", std::to_string(first[lane]), std::to_string(second[lane])};
}

}  // namespace tickline
