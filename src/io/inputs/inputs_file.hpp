#pragma once

#include "game/model.hpp"
#include "game/steering.hpp"
#include "io/text/csv.hpp"

namespace tickline {

/// A table with the columns `tick`, `player` and any of a game's input fields, its rows in any order.
///
/// The recording runs from the file's lowest tick to its highest. A player is at rest before its first row, and each
/// row holds until that player's next. Players are any labels, taken in order: numbers first, then names.
class InputsFile {
 public:
  /// Ticks times players times fields, once the gaps are filled.
  static constexpr std::size_t max_values = std::size_t{1} << 24;

  struct Fitted {
    RecordedInputs inputs;
    /// Names the columns that were skipped. Empty if there are none.
    std::string notice;
  };

  /// Checks all that needs no game.
  static Result<InputsFile> read(const std::filesystem::path& path);

  Result<Fitted> fit_to(const Model& model) const;

 private:
  struct Row {
    std::int64_t tick = 0;
    std::size_t index = 0;
  };

  InputsFile(std::string name, io::CsvTable table) : name_(std::move(name)), table_(std::move(table)) {}
  Result<> sort_rows();
  Result<std::size_t> tick_count(std::size_t field_count) const;

  std::string name_;
  io::CsvTable table_;
  /// For each player, by tick.
  std::vector<std::vector<Row>> players_;
  Row first_;
  Row last_;
};

}  // namespace tickline
