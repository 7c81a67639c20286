#pragma once

#include "game/model.hpp"

namespace tickline {

/// Where two rows first differ, in words for people.
struct RowDifference {
  /// Such as `position.x`.
  std::string field;
  /// In natural units.
  std::string first;
  std::string second;
};

std::optional<RowDifference> find_row_difference(const Section& section, const std::uint32_t* first,
                                                 const std::uint32_t* second);

}  // namespace tickline
