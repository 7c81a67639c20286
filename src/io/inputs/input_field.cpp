#include "io/inputs/input_field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/text/strings.hpp"

namespace tickline {
namespace {

/// A little over a turn. Degrees would otherwise pass for radians.
constexpr double max_radians = 6.3;

const Field* find_field(const Field& field, const std::string& path, std::string_view wanted) {
  if (path == wanted) return &field;
  if (!wanted.starts_with(path)) return nullptr;
  if (field.kind == Kind::array) {
    const std::string element(wanted.substr(0, wanted.find(']', path.size()) + 1));
    return wanted[path.size()] == '[' ? find_field(field.children[0], element, wanted) : nullptr;
  }
  for (const Field& child : field.children) {
    if (const Field* found = find_field(child, path.empty() ? child.name : path + "." + child.name, wanted))
      return found;
  }
  return nullptr;
}

struct Allowed {
  double min = 0;
  double max = 0;
  bool whole = true;
  std::string advice;
};

Allowed allowed_in(const InputField& field) {
  const Leaf& leaf = *field.leaf;
  if (leaf.kind == Kind::boolean) return {0, 1, true, "0, 1, false or true"};
  if (leaf.kind == Kind::angle) return {-max_radians, max_radians, false, "radians, from -6.3 to 6.3"};
  if (leaf.kind == Kind::enumeration) {
    return {0, static_cast<double>(field.names.size()) - 1, true, "one of " + io::quote_all(field.names)};
  }
  const double min = static_cast<double>(leaf.min) * leaf.step;
  const double max = static_cast<double>(leaf.max) * leaf.step;
  const bool whole = leaf.kind == Kind::integer;
  // The ends of a range are rounded to its step.
  const double slack = whole ? 0 : leaf.step / 2;
  return {min - slack, max + slack, whole,
          fmt::format("a {}number from {:.12g} to {:.12g}", whole ? "whole " : "", min, max)};
}

}  // namespace

std::vector<InputField> InputField::all_of(const Model& model) {
  const Layout& layout = model.input();
  std::vector<double> at_rest(layout.size());
  layout.dequantize(layout.usual_lanes().data(), at_rest.data());
  constexpr std::array kinds{Kind::boolean, Kind::integer, Kind::enumeration, Kind::number, Kind::angle};
  std::vector<InputField> fields;
  for (const Leaf& leaf : layout.leaves()) {
    const Field* declared = find_field(model.schema().input, "", leaf.path);
    if (declared == nullptr || std::ranges::count(kinds, leaf.kind) == 0) continue;
    fields.push_back({&leaf, declared->names, at_rest[leaf.first_lane]});
  }
  return fields;
}

Result<double> InputField::read(const io::CsvTable& table, std::size_t row, std::size_t column) const {
  const std::string_view text = table.text(row, column);
  if (!names.empty()) {
    auto named = std::ranges::find(names, text);
    if (named == names.end()) named = std::ranges::find(names, io::fold_name(text), io::fold_name);
    if (named != names.end()) return static_cast<double>(named - names.begin());
  }
  auto value = table.number(row, column);
  if (!value && names.empty()) return value;
  const Allowed allowed = allowed_in(*this);
  if (value && *value >= allowed.min && *value <= allowed.max && (!allowed.whole || *value == std::floor(*value))) {
    return value;
  }
  return std::unexpected(table.error_at(
      row, fmt::format("{} can't be {}; give {}", io::printable(leaf->path), io::quote(text), allowed.advice)));
}

}  // namespace tickline
