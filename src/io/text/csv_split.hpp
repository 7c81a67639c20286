#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tickline/error.hpp>

namespace tickline::io {

/// A run of cells, less the empty ones at its end.
struct CsvRow {
  std::uint32_t first_cell = 0;
  std::uint32_t width = 0;
  std::uint32_t line = 0;
};

/// The text of every cell, end to end, so that a large file costs four bytes a cell beyond its own size.
class CsvCells {
 public:
  void add(std::string_view text) {
    text_ += text;
    bounds_.push_back(static_cast<std::uint32_t>(text_.size()));
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(bounds_.size() - 1); }

  std::string_view operator[](std::size_t cell) const {
    return std::string_view(text_).substr(bounds_[cell], bounds_[cell + 1] - bounds_[cell]);
  }

  /// Empty past the end of the row.
  std::string_view at(const CsvRow& row, std::size_t position) const {
    return position < row.width ? (*this)[row.first_cell + position] : std::string_view();
  }

 private:
  std::string text_;
  std::vector<std::uint32_t> bounds_{0};
};

struct SplitCsv {
  char separator = ',';
  CsvCells cells;
  std::vector<CsvRow> rows;
};

/// Finds the separator and cuts `text` (under 4 GB) into unquoted, trimmed cells. Leaves out blank rows and comments.
/// `file` names it in errors.
Result<SplitCsv> split_csv(std::string_view text, std::string_view file);

}  // namespace tickline::io
