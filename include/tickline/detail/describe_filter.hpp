#pragma once

#include <functional>
#include <memory>
#include <tickline/detail/field_traits.hpp>

// Turns a table's options into a RowFilter.

namespace tickline::detail {

template <class Row>
const Entity<Row>& entity_at(const void* row) {
  return static_cast<const Entity<Row>&>(*static_cast<const Row*>(row));
}

template <Vector T>
Point point_of(const T& vector) {
  Point point{as_double(vector.x), as_double(vector.y), 0};
  if constexpr (requires { vector.z; }) point[2] = as_double(vector.z);
  return point;
}

template <class Game, class Row>
struct FilterDescriber {
  RowFilter& filter;

  template <class Place>
  void add(const Nearby<Place>& nearby) {
    static_assert(
        requires(const Entity<Row>& row) { point_of(std::invoke(nearby.place, row)); },
        "tickline: Nearby's place is a vector member such as &Row::position, or a function from the row to a vector");
    filter.place = [place = nearby.place](const void* row) {
      return point_of(std::invoke(place, entity_at<Row>(row)));
    };
    filter.radius = nearby.radius;
    filter.leave_radius = nearby.leave_radius;
  }

  template <class Rule>
  void add(const SeenIf<Rule>& seen_if) {
    static_assert(std::is_invocable_r_v<bool, const Rule&, const Game&, Seat, const Entity<Row>&>,
                  "tickline: SeenIf takes the game's `bool rule(Seat viewer, const Entity<Row>& row) const`");
    filter.rule = [rule = seen_if.rule](const void* game, Seat viewer, const void* row) -> bool {
      return std::invoke(rule, *static_cast<const Game*>(game), viewer, entity_at<Row>(row));
    };
  }

  void add(const auto& /*other*/) {}
};

/// Null when everyone sees every row.
template <class Game, class Row>
std::shared_ptr<const RowFilter> describe_filter(const auto&... given) {
  const Options options = gather_options(given...);
  if (!options.filters_rows() && options.audience == Audience::everyone) return nullptr;
  RowFilter filter{.audience = options.audience, .viewpoint = options.viewpoint};
  (FilterDescriber<Game, Row>{filter}.add(given), ...);
  return std::make_shared<const RowFilter>(std::move(filter));
}

}  // namespace tickline::detail
