#pragma once

#include "game/model.hpp"

// Arithmetic on the interpolated fields of a row's values. Other fields are left as they are.

namespace tickline {

/// Writes what takes `from` to `to`: the short way round for an angle, and a rotation for a quaternion.
void find_change(const Layout& layout, const double* from, const double* to, double* change);
/// Applies that share of a change.
void apply_change(const Layout& layout, const double* change, double share, double* values);

/// Whether going from one row to the other should not be drawn as motion: it is another entity, the game called
/// `teleport`, or a number crossed over a quarter of its range.
bool is_jump(const Section& section, const std::uint32_t* from, const std::uint32_t* to);
/// What is shown between two states of a row. Clients draw with it, and lag compensation repeats it.
class RowBlender {
 public:
  /// Writes the values at `share` of the way to `later`, which may be null. Until a jump, the row stays as it was.
  void blend(const Section& section, const std::uint32_t* row, const std::uint32_t* later, double share,
             double* values);

 private:
  std::vector<double> later_;
  std::vector<double> change_;
};

bool interpolated_fields_differ(const Layout& layout, const std::uint32_t* a, const std::uint32_t* b);

}  // namespace tickline
