#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tickline/error.hpp>

#include "io/text/csv_split.hpp"

namespace tickline::io {

inline constexpr std::size_t max_csv_bytes = std::size_t{256} << 20;

/// A table with a header row, as a spreadsheet or a person saves it.
///
/// Cells are separated by commas, semicolons, tabs or bars. Blank rows, `#` comments, a title above the header and
/// empty columns are skipped. Rows count from 0 and leave out the header. Errors read `file:line: cause; fix`.
class CsvTable {
 public:
  static Result<CsvTable> read(const std::filesystem::path& path, std::size_t max_bytes = max_csv_bytes);

  /// Trimmed and in lower case. No two are the same.
  const std::vector<std::string>& columns() const { return columns_; }

  /// Ignores letter case, and reads hyphens and spaces as underscores.
  std::optional<std::size_t> find_column(std::string_view name) const;

  /// As `find_column`. The error lists the columns that the file has, and points out a near miss.
  Result<std::size_t> require_column(std::string_view name) const;

  std::size_t row_count() const { return rows_.size(); }

  /// Unquoted and trimmed; empty where a row ends early. Valid until the table is moved or destroyed.
  std::string_view text(std::size_t row, std::size_t column) const;

  /// A finite number. True and false read as 1 and 0. A decimal comma is fine, but a value whose mark could also
  /// separate thousands is refused unless the rest of the file settles it.
  Result<double> number(std::size_t row, std::size_t column) const;

  /// As `number`, for a whole number. `1.0` and `1e3` are whole.
  Result<std::int64_t> integer(std::size_t row, std::size_t column) const;

  /// For the caller's own checks: puts the file and the row's line before `cause`.
  Error error_at(std::size_t row, std::string_view cause) const;
  Error error_at_header(std::string_view cause) const { return error_on_line(header_line_, cause); }

 private:
  CsvTable() = default;

  Result<void> take_header(const CsvRow& header);
  Result<void> check_rows() const;
  Error error_on_line(std::size_t line, std::string_view cause) const;
  Error cell_error(std::size_t row, std::size_t column, std::string_view problem) const;

  std::string file_;
  CsvCells cells_;
  std::vector<CsvRow> rows_;
  std::vector<std::string> columns_;
  std::vector<std::size_t> positions_;  // where in a row each column is, since unnamed ones are skipped
  std::vector<bool> always_has_point_;  // for each column
  std::size_t header_line_ = 0;
  char decimal_mark_ = 0;  // 0 when the file doesn't show which it uses
};

}  // namespace tickline::io
