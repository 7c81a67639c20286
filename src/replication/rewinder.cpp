#include "replication/rewinder.hpp"

#include <ranges>

#include "game/table_memory.hpp"

namespace tickline {

Rewinder::Rewinder(Game game, const History& history, void* live)
    : game_(std::move(game)), history_(&history), live_(live) {
  for (const Section& section : game_.model->sections()) {
    if (section.is_table()) break;
    const auto [least, greatest] = std::ranges::minmax_element(section.layout.leaves(), {}, &Leaf::offset);
    pages_.push_back({least->offset, greatest->offset + 1});
  }
}

const void* Rewinder::rewind(Seat seat, ViewLag lag, const void* part, std::size_t size) {
  const std::size_t first = reinterpret_cast<std::uintptr_t>(part) - reinterpret_cast<std::uintptr_t>(live_);
  if (first >= game_.type->object_size || size > game_.type->object_size - first) {
    misused_ = true;
    return part;
  }
  constexpr TickNumber steps_per_tick = detail::view_steps_per_tick;
  const TickNumber steps = std::to_underlying(lag);
  // No client can have seen the tick that is running, so anything after the last one is the present.
  if (steps < steps_per_tick || history_->oldest_tick() > history_->tick()) return part;
  const TickNumber back = (steps + steps_per_tick - 1) / steps_per_tick;
  Moment moment{history_->tick() + 1 - back, static_cast<double>(back * steps_per_tick - steps) / steps_per_tick};
  if (moment.tick < history_->oldest_tick()) moment = {history_->oldest_tick()};

  if (!copy_) copy_ = std::make_unique<Instance>(game_);
  const std::span<const Section> sections = game_.model->sections();
  for (std::size_t number = 0; number < sections.size(); ++number) {
    if (!sections[number].is_table()) {
      restore_page(number, moment, {first, first + size});
      continue;
    }
    restore_rows(number, moment, {first, first + size}, seat);
    if (is_field_of_newcomer(sections[number], {first, first + size})) return part;
  }
  return static_cast<const std::byte*>(copy()) + first;
}

void Rewinder::restore_page(std::size_t number, Moment moment, Extent extent) {
  if (extent.end <= pages_[number].first || extent.first >= pages_[number].end) return;
  const auto within = [&](const Leaf& leaf) { return leaf.offset >= extent.first && leaf.offset < extent.end; };
  if (std::ranges::any_of(game_.model->sections()[number].layout.leaves(), within))
    blend_into(copy(), number, 0, moment);
}

void Rewinder::restore_rows(std::size_t number, Moment moment, Extent extent, Seat seat) {
  const Section& section = game_.model->sections()[number];
  const detail::Binding& binding = section.binding;
  if (extent.end <= binding.offset) return;
  const std::size_t first = (std::max(extent.first, binding.offset) - binding.offset) / binding.stride;
  if (first >= section.capacity) return;
  std::uint32_t& used = TableMemory(copy(), binding).used();
  const auto used_then =
      static_cast<std::uint32_t>(history_->frame(moment.tick).sections[number].size() / section.stride());
  used = std::max({used, used_then, TableMemory(live_, binding).used()});
  const std::size_t end =
      std::min<std::size_t>(used, (extent.end - binding.offset + binding.stride - 1) / binding.stride);
  for (std::size_t index = first; index < end; ++index) {
    if (is_avatar(section, index, seat)) {
      copy_live_row(section, index);
    } else {
      restore_row(number, index, moment);
    }
  }
}

void Rewinder::restore_row(std::size_t number, std::size_t index, Moment moment) {
  const Section& section = game_.model->sections()[number];
  const TableMemory table(copy(), section.binding);
  const std::uint32_t* row = blend_into(table.row(index), number, index, moment);
  table.header(index) = {};
  if (row == nullptr) return;
  table.header(index) = {.generation = static_cast<std::uint16_t>(generation_of(row[section.identity_lane()])),
                         .index = static_cast<std::uint16_t>(index),
                         .owner = static_cast<Seat>(row[section.owner_lane()]),
                         .alive = true};
}

void Rewinder::copy_live_row(const Section& section, std::size_t index) {
  const TableMemory live(live_, section.binding);
  const TableMemory table(copy(), section.binding);
  lanes_.resize(section.layout.size());
  section.layout.object_to_lanes(live.row(index), lanes_.data());
  section.layout.lanes_to_object(lanes_.data(), table.row(index));
  table.header(index) = live.header(index);
}

const std::uint32_t* Rewinder::blend_into(void* object, std::size_t number, std::size_t index, Moment moment) {
  const Section& section = game_.model->sections()[number];
  const auto row_on = [&](TickNumber tick) {
    const Lanes& lanes = history_->frame(tick).sections[number];
    return index * section.stride() < lanes.size() ? &lanes[index * section.stride()] : nullptr;
  };
  const std::uint32_t* row = row_on(moment.tick);
  if (row == nullptr || !section.alive(row)) return nullptr;
  values_.resize(section.layout.value_count());
  blender_.blend(section, row, moment.share > 0 ? row_on(moment.tick + 1) : nullptr, moment.share, values_.data());
  section.layout.values_to_object(values_.data(), object);
  return row;
}

bool Rewinder::is_field_of_newcomer(const Section& section, Extent extent) const {
  const detail::Binding& binding = section.binding;
  if (extent.first < binding.offset || extent.end - extent.first >= binding.stride) return false;
  const std::size_t index = (extent.first - binding.offset) / binding.stride;
  return index < section.capacity &&
         TableMemory(copy(), binding).header(index).generation != TableMemory(live_, binding).header(index).generation;
}

bool Rewinder::is_avatar(const Section& section, std::size_t index, Seat seat) const {
  const TableMemory live(live_, section.binding);
  const auto owned = [&](std::size_t i) { return live.header(i).alive && live.header(i).owner == seat; };
  if (!owned(index) || section.name != game_.type->predicted_table) return false;
  return std::ranges::none_of(std::views::iota(std::size_t{0}, index), owned);
}

}  // namespace tickline
