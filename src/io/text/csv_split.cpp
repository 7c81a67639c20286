#include "io/text/csv_split.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "io/text/file_error.hpp"
#include "io/text/strings.hpp"

namespace tickline::io {
namespace {

/// RFC 4180, but with any separator and with spaces allowed around quotes.
class Splitter {
 public:
  Splitter(std::string_view text, char separator) : rest_(text) { split_.separator = separator; }

  /// False at a quote that is out of place. `line()` then says where its cell starts.
  bool run() {
    while (!rest_.empty()) {
      if (rest_.starts_with("# ") || rest_.starts_with("#\n")) {
        take(std::min(rest_.find('\n'), rest_.size()));
      } else if (!take_row()) {
        return false;
      }
      if (!rest_.empty()) take(1);
      ++line_;
    }
    return true;
  }

  std::uint32_t line() const { return line_; }
  SplitCsv& result() { return split_; }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::size_t cell_end() const {
    const auto ends_cell = [this](char c) { return c == split_.separator || c == '\n'; };
    return static_cast<std::size_t>(std::ranges::find_if(rest_, ends_cell) - rest_.begin());
  }

  bool take_row() {
    CsvRow row{.first_cell = split_.cells.size(), .width = 0, .line = line_};
    for (std::uint32_t position = 0;; ++position) {
      const auto cell = take_cell();
      if (!cell) return false;
      if (!cell->empty()) {
        for (; row.width < position; ++row.width) split_.cells.add({});
        split_.cells.add(*cell);
        ++row.width;
      }
      if (!rest_.starts_with(split_.separator)) break;
      take(1);
    }
    if (row.width > 0) split_.rows.push_back(row);
    return true;
  }

  /// Valid until the next call.
  std::optional<std::string_view> take_cell() {
    const std::size_t end = cell_end();
    const std::string_view bare = trim(rest_.substr(0, end));
    // ="007" is how exports keep Excel from reformatting a value.
    if (!bare.starts_with('"') && !bare.starts_with("=\"")) {
      take(end);
      return bare;
    }
    take(rest_.find('"') + 1);
    unquoted_.clear();
    while (true) {
      const std::size_t close = rest_.find('"');
      if (close == std::string_view::npos) return std::nullopt;
      unquoted_ += take(close);
      take(1);
      if (!rest_.starts_with('"')) break;
      unquoted_ += take(1);
    }
    if (!trim(take(cell_end())).empty()) return std::nullopt;
    line_ += static_cast<std::uint32_t>(std::ranges::count(unquoted_, '\n'));
    return trim(unquoted_);
  }

  std::string_view rest_;
  std::uint32_t line_ = 1;
  std::string unquoted_;
  SplitCsv split_;
};

/// The separator that divides the most rows. The comma loses a tie, since it may be a decimal mark.
char guess_separator(std::string_view text) {
  const std::string_view sample = text.substr(0, 65536);
  char best = ',';
  std::ptrdiff_t best_score = 0;
  for (const char candidate : {'\t', ';', '|', ','}) {
    Splitter splitter(sample, candidate);
    splitter.run();  // the rows before a bad quote still count
    const auto score = std::ranges::count_if(splitter.result().rows, [](const CsvRow& row) { return row.width > 1; });
    if (score > best_score) {
      best = candidate;
      best_score = score;
    }
  }
  return best;
}

/// The separator that a first line such as Excel's `sep=;` names.
std::optional<char> declared_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=" || line[4] == '"') return std::nullopt;
  return line[4];
}

}  // namespace

Result<SplitCsv> split_csv(std::string_view text, std::string_view file) {
  const std::string_view first_line = text.substr(0, text.find('\n'));
  const auto declared = declared_separator(first_line);
  Splitter splitter =
      declared ? Splitter(text.substr(first_line.size()), *declared) : Splitter(text, guess_separator(text));
  if (!splitter.run()) {
    return file_error("bad_csv", file, splitter.line(),
                      "a cell opens a quote but doesn't end with one; close it, and double any quote inside it");
  }
  return std::move(splitter.result());
}

}  // namespace tickline::io
