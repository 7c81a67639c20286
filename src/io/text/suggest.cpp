#include "io/text/suggest.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "io/text/strings.hpp"

namespace tickline::io {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours, one each.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> current(b.size() + 1);
  std::iota(previous.begin(), previous.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, replaced});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) current[j] = std::min(current[j], older[j - 2] + 1);
    }
    older.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

/// True for "token" and "admin_token", or "listen" and "server.listen".
bool is_part_of(std::string_view part, std::string_view whole) {
  if (part.empty() || part.size() >= whole.size()) return false;
  const auto joins = [](char c) { return c == '_' || c == '.'; };
  return (whole.starts_with(part) && joins(whole[part.size()])) ||
         (whole.ends_with(part) && joins(whole[whole.size() - part.size() - 1]));
}

}  // namespace

std::optional<std::string> closest_name(std::string_view typed, std::span<const std::string> known) {
  constexpr std::size_t most_slips = 3;
  const std::string wanted = fold_name(typed);
  std::optional<std::string> best;
  std::size_t best_distance = most_slips + 2;
  for (const std::string& name : known) {
    const std::string candidate = fold_name(name);
    const std::size_t longer = std::max(wanted.size(), candidate.size());
    const std::size_t shorter = std::min(wanted.size(), candidate.size());
    // One slip in three letters at most, or every short name would resemble every other.
    const std::size_t allowed = std::min(longer / 3, most_slips);
    std::size_t distance = longer - shorter <= allowed ? edit_distance(wanted, candidate) : allowed + 1;
    if (distance > allowed) {
      if (!is_part_of(wanted, candidate) && !is_part_of(candidate, wanted)) continue;
      distance = most_slips + 1;
    }
    if (distance < best_distance) {
      best = name;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace tickline::io
