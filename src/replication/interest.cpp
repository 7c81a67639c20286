#include "replication/interest.hpp"

#include <limits>

#include "game/table_memory.hpp"

namespace tickline {
namespace {

constexpr double greatest_nearness = 4;

/// A game's own function may give anything.
Point within_bounds(Point point) {
  for (double& each : point) {
    each = std::isnan(each) ? 0 : std::clamp(each, -SpatialGrid::max_coordinate, SpatialGrid::max_coordinate);
  }
  return point;
}

/// Takes the rows of one section off the front of `rows`.
std::span<const RowRef> take_section(std::span<const RowRef>& rows, std::uint16_t number) {
  const auto count =
      static_cast<std::size_t>(std::ranges::upper_bound(rows, number, {}, &RowRef::section) - rows.begin());
  return std::exchange(rows, rows.subspan(count)).first(count);
}

Audience audience_of(const Section& section, bool owned) {
  return owned && section.layout.has_fields_for(Audience::owner) ? Audience::owner : Audience::everyone;
}

}  // namespace

Interest::Interest(const History& history, void* game, int seats) : history_(&history), game_(game) {
  const std::span<const Section> sections = history.model().sections();
  matters_ = std::ranges::any_of(
      sections, [](const Section& each) { return each.filtered || each.layout.has_fields_for(Audience::owner); });
  if (!matters_) return;
  viewpoints_.resize(static_cast<std::size_t>(seats));
  for (const Section& section : sections) {
    parts_.push_back({&section, static_cast<std::uint16_t>(parts_.size())});
    if (section.filtered) widest_radius_ = std::max(widest_radius_, section.binding.filter->radius);
  }
}

void Interest::update() {
  for (std::vector<Point>& points : viewpoints_) points.clear();
  std::span<const RowRef> living = history_->living();
  for (Part& part : parts_) {
    part.living = take_section(living, part.number);
    if (part.section->filtered) index_rows(part);
  }
}

void Interest::index_rows(Part& part) {
  const Section& section = *part.section;
  const detail::RowFilter& filter = *section.binding.filter;
  const TableMemory table(game_, section.binding);
  // Never smaller, since a game may replace its table with an empty one while clients still hold the old rows.
  part.rows.assign(std::max<std::size_t>(part.rows.size(), table.used()), {});
  part.first_owned.assign(viewpoints_.size(), end_of_list);
  items_.clear();
  for (const RowRef& ref : part.living) {
    Row& row = part.rows[ref.index];
    row.identity = ref.identity;
    row.owner = table.header(ref.index).owner;
    if (filter.place) {
      row.point = within_bounds(filter.place(table.row(ref.index)));
      items_.push_back({row.point, ref.index});
    }
    if (index_of(row.owner) >= viewpoints_.size()) continue;
    row.next_owned = std::exchange(part.first_owned[index_of(row.owner)], ref.index);
    if (filter.viewpoint) viewpoints_[index_of(row.owner)].push_back(row.point);
  }
  if (filter.place) part.grid.build(items_, filter.radius);
}

std::span<const Seat> Interest::by_neighbourhood(std::span<const Seat> seats) {
  if (widest_radius_ == 0) return seats;
  by_place_.clear();
  for (const Seat seat : seats) {
    const std::vector<Point>& points = viewpoints_[index_of(seat)];
    const Point point = points.empty() ? Point{} : points.front();
    const double strip = 2 * widest_radius_;
    by_place_.push_back({{std::floor(point[2] / strip), std::floor(point[1] / strip), point[0]}, seat});
  }
  std::ranges::sort(by_place_);
  order_.clear();
  for (const auto& [place, seat] : by_place_) order_.push_back(seat);
  return order_;
}

bool Interest::refresh(Seat viewer, std::vector<RowRef>& seen) {
  ++visit_;
  result_.clear();
  std::span<const RowRef> before = seen;
  for (Part& part : parts_) {
    const std::span<const RowRef> held = take_section(before, part.number);
    if (!part.section->filtered) {
      add_all(part, viewer);
    } else if (part.section->binding.filter->audience != Audience::server) {
      add_selection(part, viewer, held);
    }
  }
  if (result_ == seen) return false;
  seen = result_;
  return true;
}

void Interest::add_all(const Part& part, Seat viewer) {
  const Section& section = *part.section;
  const std::size_t first = result_.size();
  result_.insert(result_.end(), part.living.begin(), part.living.end());
  if (!section.layout.has_fields_for(Audience::owner)) return;
  for (RowRef& row : std::span(result_).subspan(first)) {
    row.audience = audience_of(section, history_->row(row, history_->tick())[section.owner_lane()] == index_of(viewer));
  }
}

void Interest::add_selection(Part& part, Seat viewer, std::span<const RowRef> before) {
  kept_.clear();
  for (const RowRef& row : before) {
    if (!still_sees(part, viewer, row)) continue;
    part.rows[row.index].visit = visit_;
    kept_.push_back(row);
  }
  find_newcomers(part, viewer);

  // A row keeps its slot for as long as it is seen, and newcomers fill the gaps.
  std::uint32_t client_slot = part.section->first_slot;
  auto newcomer = newcomers_.begin();
  for (const RowRef& row : kept_) {
    for (; client_slot < row.client_slot && newcomer != newcomers_.end(); ++newcomer, ++client_slot) {
      add(part, viewer, *newcomer, client_slot);
    }
    add(part, viewer, row.index, row.client_slot);
    client_slot = row.client_slot + 1;
  }
  for (; newcomer != newcomers_.end(); ++newcomer, ++client_slot) add(part, viewer, *newcomer, client_slot);
}

bool Interest::still_sees(const Part& part, Seat viewer, const RowRef& row) const {
  const detail::RowFilter& filter = *part.section->binding.filter;
  const Row& now = part.rows[row.index];
  if (now.identity != row.identity) return false;
  if (now.owner == viewer) return true;
  if (filter.audience != Audience::everyone) return false;
  if (filter.place && squared_distance_from(viewer, now.point) > filter.leave_radius * filter.leave_radius)
    return false;
  return rule_allows(part, viewer, row.index);
}

void Interest::find_newcomers(Part& part, Seat viewer) {
  const detail::RowFilter& filter = *part.section->binding.filter;
  const auto first_visit = [&](std::uint32_t index) { return std::exchange(part.rows[index].visit, visit_) != visit_; };
  newcomers_.clear();
  for (auto index = part.first_owned[index_of(viewer)]; index != end_of_list; index = part.rows[index].next_owned) {
    if (first_visit(index)) newcomers_.push_back(index);
  }
  if (filter.audience != Audience::everyone) return;
  const auto consider = [&](std::uint32_t index) {
    if (first_visit(index) && rule_allows(part, viewer, index)) newcomers_.push_back(index);
  };
  if (filter.place) {
    for (const Point& point : viewpoints_[index_of(viewer)]) part.grid.for_each_near(point, consider);
  } else {
    for (const RowRef& row : part.living) consider(row.index);
  }
  // The grid's order depends on rows out of sight, of which nothing may show.
  std::ranges::sort(newcomers_);
}

void Interest::add(const Part& part, Seat viewer, std::uint32_t index, std::uint32_t client_slot) {
  const Row& row = part.rows[index];
  result_.push_back({.slot = part.section->first_slot + index,
                     .client_slot = client_slot,
                     .identity = row.identity,
                     .section = part.number,
                     .index = static_cast<std::uint16_t>(index),
                     .audience = audience_of(*part.section, row.owner == viewer)});
}

bool Interest::rule_allows(const Part& part, Seat viewer, std::uint32_t index) const {
  const detail::Binding& binding = part.section->binding;
  return !binding.filter->rule || binding.filter->rule(game_, viewer, TableMemory(game_, binding).row(index));
}

double Interest::squared_distance_from(Seat viewer, const Point& point) const {
  double least = std::numeric_limits<double>::max();
  for (const Point& from : viewpoints_[index_of(viewer)]) least = std::min(least, squared_distance(from, point));
  return least;
}

float Interest::nearness(Seat viewer, const RowRef& row) const {
  const Part& part = parts_[row.section];
  if (!part.section->filtered || !part.section->binding.filter->place) return 1;
  const double share =
      std::sqrt(squared_distance_from(viewer, part.rows[row.index].point)) / part.section->binding.filter->radius;
  return static_cast<float>(1 + (greatest_nearness - 1) * std::max(0.0, 1 - share));
}

}  // namespace tickline
