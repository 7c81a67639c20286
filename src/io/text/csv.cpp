#include "io/text/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>
#include <span>
#include <utility>

#include "io/text/file_error.hpp"
#include "io/text/number.hpp"
#include "io/text/strings.hpp"
#include "io/text/suggest.hpp"
#include "io/text/text_file.hpp"

namespace tickline::io {
namespace {

// Cells are found by 32-bit offsets, and decoding can triple a file's size.
constexpr std::size_t addressable_bytes = std::numeric_limits<std::uint32_t>::max() / 3;
constexpr std::size_t max_columns = 16384;  // as many as Excel has
constexpr std::size_t max_title_rows = 20;

bool has_number(const CsvCells& cells, const CsvRow& row) {
  for (std::size_t position = 0; position < row.width; ++position) {
    if (parse_number(cells.at(row, position), '.')) return true;
  }
  return false;
}

/// The first row of names that is more than half as wide as the table. Narrower rows above it are a title.
std::size_t find_header(const CsvCells& cells, std::span<const CsvRow> rows) {
  const auto top = rows.first(std::min(rows.size(), 3 * max_title_rows));
  std::vector<std::uint32_t> widths;
  for (const CsvRow& row : top) widths.push_back(row.width);
  std::ranges::sort(widths);
  const std::uint32_t usual_width = widths[widths.size() / 2];
  for (std::size_t index = 0; index < std::min(top.size(), max_title_rows); ++index) {
    if (2 * top[index].width > usual_width) return has_number(cells, top[index]) ? 0 : index;
  }
  return 0;
}

/// The mark that the file's numbers show, or else the one that goes with its separator. 0 when neither says.
char find_decimal_mark(const CsvCells& cells, char separator) {
  bool point = false;
  bool comma = false;
  bool any_point = false;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::string_view text = cells[cell];
    if (point && !text.contains(',') && std::ranges::count(text, '.') < 2) continue;  // can't show anything new
    const char mark = decimal_mark_of(text);
    point = point || mark == '.';
    comma = comma || mark == ',';
    any_point = any_point || text.contains('.');
  }
  if (point && comma) return 0;
  if (point || comma) return point ? '.' : ',';
  if (separator == ';') return any_point ? '\0' : ',';
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (cells[cell].contains(',') && parse_number(cells[cell], ',')) return 0;
  }
  return '.';
}

}  // namespace

Result<CsvTable> CsvTable::read(const std::filesystem::path& path, std::size_t max_bytes) {
  const auto text = read_text_file(path, std::min(max_bytes, addressable_bytes));
  if (!text) return std::unexpected(text.error());
  CsvTable table;
  table.file_ = printable(path.string());
  auto split = split_csv(*text, table.file_);
  if (!split) return std::unexpected(split.error());
  if (split->rows.empty()) {
    return file_error("bad_csv", table.file_, 1, "the file is empty; it needs a row of column names, then the data");
  }
  table.cells_ = std::move(split->cells);
  table.rows_ = std::move(split->rows);
  const auto header = table.rows_.begin() + static_cast<std::ptrdiff_t>(find_header(table.cells_, table.rows_));
  if (const auto taken = table.take_header(*header); !taken) return std::unexpected(taken.error());
  table.rows_.erase(table.rows_.begin(), header + 1);
  if (const auto checked = table.check_rows(); !checked) return std::unexpected(checked.error());
  table.decimal_mark_ = find_decimal_mark(table.cells_, split->separator);
  for (const std::size_t position : table.positions_) {
    const auto has_point = [&](const CsvRow& row) { return table.cells_.at(row, position).contains('.'); };
    table.always_has_point_.push_back(table.rows_.size() > 1 && std::ranges::all_of(table.rows_, has_point));
  }
  return table;
}

Result<void> CsvTable::take_header(const CsvRow& header) {
  header_line_ = header.line;
  const auto refuse = [this](std::string_view cause) { return std::unexpected(error_on_line(header_line_, cause)); };
  if (header.width > max_columns) {
    return refuse(fmt::format("there are more than {} columns; check that each row has its own line", max_columns));
  }
  for (std::size_t position = 0; position < header.width; ++position) {
    const std::string_view name = cells_.at(header, position);
    if (name.empty()) continue;
    columns_.push_back(lower_case(name));
    positions_.push_back(position);
  }
  if (std::ranges::all_of(columns_, [](const std::string& name) { return parse_number(name, '.').has_value(); })) {
    return refuse("the first row holds numbers, not names; add a row that names the columns");
  }
  std::set<std::string> seen;
  for (const std::string& name : columns_) {
    if (!seen.insert(fold_name(name)).second) {
      return refuse(fmt::format("there are two columns named {}; rename or remove one", quote(name)));
    }
  }
  return {};
}

Result<void> CsvTable::check_rows() const {
  const std::size_t width = positions_.back() + 1;
  const auto wide = std::ranges::find_if(rows_, [width](const CsvRow& row) { return row.width > width; });
  if (wide == rows_.end()) return {};
  return std::unexpected(error_on_line(
      wide->line, fmt::format("the row has {} cells, but the header on line {} has {}; remove the extra ones, or put "
                              "quotes around a value that holds the separator",
                              wide->width, header_line_, width)));
}

std::optional<std::size_t> CsvTable::find_column(std::string_view name) const {
  const auto found = std::ranges::find(columns_, fold_name(name), fold_name);
  if (found == columns_.end()) return std::nullopt;
  return static_cast<std::size_t>(found - columns_.begin());
}

Result<std::size_t> CsvTable::require_column(std::string_view name) const {
  if (const auto column = find_column(name)) return *column;
  const auto near = closest_name(name, columns_);
  const std::string fix = near ? fmt::format("did you mean {} where it says {}?", quote(name), quote(*near))
                               : "add it, or rename the column that holds it";
  return std::unexpected(error_on_line(
      header_line_, fmt::format("there is no column {}, only {}; {}", quote(name), quote_all(columns_), fix)));
}

std::string_view CsvTable::text(std::size_t row, std::size_t column) const {
  return cells_.at(rows_[row], positions_[column]);
}

Result<double> CsvTable::number(std::size_t row, std::size_t column) const {
  // Measurements with a point in every row have fixed decimals. Counts might not, so `integer` never assumes this.
  const char mark = decimal_mark_ == 0 && always_has_point_[column] ? '.' : decimal_mark_;
  const auto value = parse_number(text(row, column), mark);
  if (!value) return std::unexpected(cell_error(row, column, value.error()));
  return *value;
}

Result<std::int64_t> CsvTable::integer(std::size_t row, std::size_t column) const {
  const auto value = parse_integer(text(row, column), decimal_mark_);
  if (!value) return std::unexpected(cell_error(row, column, value.error()));
  return *value;
}

Error CsvTable::error_at(std::size_t row, std::string_view cause) const {
  return error_on_line(rows_[row].line, cause);
}

Error CsvTable::error_on_line(std::size_t line, std::string_view cause) const {
  return file_error("bad_csv", file_, line, cause).error();
}

Error CsvTable::cell_error(std::size_t row, std::size_t column, std::string_view problem) const {
  const std::string_view value = text(row, column);
  const std::string name = quote(columns_[column]);
  if (value.empty()) return error_at(row, fmt::format("column {} is empty; fill it in, or remove the row", name));
  return error_at(row, fmt::format("{} in column {} {}", quote(value), name, problem));
}

}  // namespace tickline::io
