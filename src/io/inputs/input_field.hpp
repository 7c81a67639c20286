#pragma once

#include "game/model.hpp"
#include "io/text/csv.hpp"

namespace tickline {

/// A field of a game's input that one cell can hold: a bool, an integer, an enum, a number or an angle.
struct InputField {
  const Leaf* leaf = nullptr;
  /// An enum's.
  std::vector<std::string> names;
  double at_rest = 0;

  /// `model` outlives the result.
  static std::vector<InputField> all_of(const Model& model);

  /// Fails on a value that the field can't take. An enum is given by name or number, and an angle in radians.
  Result<double> read(const io::CsvTable& table, std::size_t row, std::size_t column) const;
};

}  // namespace tickline
