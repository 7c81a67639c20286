#include "io/inputs/inputs_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <variant>

#include "io/inputs/input_field.hpp"
#include "io/text/strings.hpp"

namespace tickline {
namespace {

/// As numbers, so that 2 comes before 10 and 1.0 is 1.
using PlayerLabel = std::variant<std::int64_t, std::string>;

PlayerLabel label_at(const io::CsvTable& table, std::size_t row, std::size_t column) {
  if (const auto number = table.integer(row, column)) return *number;
  return io::lower_case(table.text(row, column));
}

/// Unsigned, since the span between two ticks may not fit a signed number.
std::uint64_t ticks_between(std::int64_t from, std::int64_t to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

struct Columns {
  std::vector<std::pair<std::size_t, InputField>> used;
  std::vector<std::string> skipped;
  std::vector<std::string> offered;
};

Columns match_columns(const io::CsvTable& table, const Model& model) {
  Columns columns{.skipped = table.columns()};
  std::erase_if(columns.skipped, [](const std::string& name) { return name == "tick" || name == "player"; });
  for (const InputField& field : InputField::all_of(model)) {
    columns.offered.push_back(field.leaf->path);
    const auto column = table.find_column(field.leaf->path);
    if (column && std::erase(columns.skipped, table.columns()[*column]) != 0) columns.used.emplace_back(*column, field);
  }
  return columns;
}

}  // namespace

Result<InputsFile> InputsFile::read(const std::filesystem::path& path) {
  auto table = io::CsvTable::read(path);
  if (!table) return std::unexpected(table.error());
  InputsFile file(io::printable(path.string()), *std::move(table));
  if (const auto sorted = file.sort_rows(); !sorted) return std::unexpected(sorted.error());
  return file;
}

Result<> InputsFile::sort_rows() {
  const auto tick_column = table_.require_column("tick");
  if (!tick_column) return std::unexpected(tick_column.error());
  const auto player_column = table_.require_column("player");
  if (!player_column) return std::unexpected(player_column.error());
  if (table_.row_count() == 0) {
    return std::unexpected(
        table_.error_at_header("there are no rows under the header; add one for each tick and player"));
  }

  std::map<PlayerLabel, std::vector<Row>> by_label;
  for (std::size_t index = 0; index < table_.row_count(); ++index) {
    const auto tick = table_.integer(index, *tick_column);
    if (!tick) return std::unexpected(tick.error());
    if (table_.text(index, *player_column).empty()) {
      return std::unexpected(table_.error_at(index, "the player is empty; give a number or a name"));
    }
    const Row row{*tick, index};
    by_label[label_at(table_, index, *player_column)].push_back(row);
    if (index == 0 || row.tick < first_.tick) first_ = row;
    if (index == 0 || row.tick > last_.tick) last_ = row;
  }
  for (auto& [label, rows] : by_label) {
    std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row.tick, row.index); });
    if (const auto twin = std::ranges::adjacent_find(rows, {}, &Row::tick); twin != rows.end()) {
      const std::size_t index = std::next(twin)->index;
      return std::unexpected(
          table_.error_at(index, fmt::format("player {} already has a row for tick {}; remove one of the two",
                                             io::quote(table_.text(index, *player_column)), twin->tick)));
    }
    players_.push_back(std::move(rows));
  }
  return {};
}

Result<std::size_t> InputsFile::tick_count(std::size_t field_count) const {
  const std::uint64_t span = ticks_between(first_.tick, last_.tick);
  const std::size_t most = max_values / field_count / players_.size();
  if (span < most) return span + 1;
  return std::unexpected(table_.error_at(
      last_.index,
      fmt::format("tick {} is too far from the first, {}: with these players and fields a file may span {} "
                  "ticks; count in ticks and not in time, or shorten the file",
                  last_.tick, first_.tick, most)));
}

Result<InputsFile::Fitted> InputsFile::fit_to(const Model& model) const {
  const Columns columns = match_columns(table_, model);
  const std::string offered = columns.offered.empty() ? "none" : io::quote_all(columns.offered);
  if (columns.used.empty()) {
    return std::unexpected(table_.error_at_header("no column is an input of the game; its inputs are " + offered));
  }
  const auto ticks = tick_count(columns.used.size());
  if (!ticks) return std::unexpected(ticks.error());

  Fitted fitted;
  if (!columns.skipped.empty()) {
    fitted.notice = fmt::format("{}: skipping {}, which the game lacks; its inputs are {}", name_,
                                io::quote_all(columns.skipped), offered);
  }
  std::vector<double> at_rest;
  for (const auto& [column, field] : columns.used) {
    fitted.inputs.columns.push_back(field.leaf->path);
    at_rest.push_back(field.at_rest);
  }
  for (const std::vector<Row>& rows : players_) {
    std::vector<double>& played = fitted.inputs.players.emplace_back();
    std::vector<double> held = at_rest;
    const auto hold_until = [&](std::uint64_t tick) {
      while (played.size() < tick * held.size()) played.insert(played.end(), held.begin(), held.end());
    };
    for (const Row& row : rows) {
      hold_until(ticks_between(first_.tick, row.tick));
      held.clear();
      for (const auto& [column, field] : columns.used) {
        const auto value = field.read(table_, row.index, column);
        if (!value) return std::unexpected(value.error());
        held.push_back(*value);
      }
    }
    hold_until(*ticks);
  }
  return fitted;
}

}  // namespace tickline
