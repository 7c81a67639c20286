#include "replication/view_changes.hpp"

#include <iterator>

namespace tickline {
namespace {

void subtract(std::span<const EntityId> from, std::span<const EntityId> taken, std::vector<EntityId>& rest) {
  const auto index_first = [](EntityId id) { return std::rotl(std::to_underlying(id), 16); };
  rest.clear();
  std::ranges::set_difference(from, taken, std::back_inserter(rest), {}, index_first, index_first);
}

}  // namespace

void ViewChanges::update(const Model& model, std::span<const double> view, std::uint32_t generation) {
  const bool afresh = std::exchange(generation_, generation) != generation;
  sections_.resize(model.sections().size());
  const double* next = view.data();
  for (std::size_t number = 0; number < sections_.size(); ++number) {
    const Section& section = model.sections()[number];
    if (!section.is_table()) {
      next += section.layout.value_count();
      continue;
    }
    Ids& ids = sections_[number];
    std::swap(before_, ids.shown);
    ids.shown.resize(static_cast<std::size_t>(*next++));
    for (EntityId& id : ids.shown) {
      id = EntityId{static_cast<std::uint32_t>(*next)};
      next += 2 + section.layout.value_count();
    }
    subtract(ids.shown, std::span(before_).first(afresh ? 0 : before_.size()), ids.entered);
    subtract(before_, std::span(ids.shown).first(afresh ? 0 : ids.shown.size()), ids.left);
  }
}

std::span<const EntityId> ViewChanges::entered(std::size_t section) const {
  return section < sections_.size() ? sections_[section].entered : std::span<const EntityId>();
}

std::span<const EntityId> ViewChanges::left(std::size_t section) const {
  return section < sections_.size() ? sections_[section].left : std::span<const EntityId>();
}

}  // namespace tickline
