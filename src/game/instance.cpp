#include "game/instance.hpp"

#include <tickline/table.hpp>

#include "base/checksum.hpp"

namespace tickline {
namespace {

/// A Table inside a game's object, reached through its binding.
class TableMemory {
 public:
  TableMemory(void* game, const detail::Binding& binding) : game_(static_cast<std::byte*>(game)), binding_(binding) {}

  void* row(std::size_t index) const { return game_ + binding_.offset + index * binding_.stride; }
  detail::RowHeader& header(std::size_t index) const {
    return *reinterpret_cast<detail::RowHeader*>(game_ + binding_.header_offset + index * binding_.stride);
  }
  std::uint32_t& used() const { return *reinterpret_cast<std::uint32_t*>(game_ + binding_.used_offset); }

 private:
  std::byte* game_;
  detail::Binding binding_;
};

void capture_row(const Section& section, const detail::RowHeader& header, void* object, std::uint32_t* row) {
  if (header.alive) {
    section.layout.object_to_lanes(object, row);
    section.layout.lanes_to_object(row, object);
    row[section.owner_lane()] = static_cast<std::uint32_t>(header.owner);
    row[section.jumps_lane()] = header.jumps;
  } else {
    std::fill_n(row, section.layout.size(), 0);
  }
  row[section.identity_lane()] = make_identity(header.generation, header.alive);
}

}  // namespace

std::uint64_t Frame::checksum() const {
  Checksum sum;
  for (const Lanes& lanes : sections) sum.add(lanes);
  return sum.value();
}

Result<Game> Game::from(const detail::GameType& type) {
  auto model = Model::build(type.schema);
  if (!model) return fail(model.error().code, "game " + quoted_text(type.name) + ": " + model.error().message);
  const Layout& input = (*model)->input();
  Lanes neutral(input.size());
  type.write_default_input(input, neutral.data());
  for (const Leaf& leaf : input.leaves()) {
    if (!leaf.once || neutral[leaf.first_lane] == input.lanes()[leaf.first_lane].usual) continue;
    return fail("bad_schema", "game " + quoted_text(type.name) + ": the once field " + quoted_text(leaf.path) +
                                  " must default to false, 0 or none, which is what no press means");
  }
  return Game{&type, *std::move(model)};
}

void Instance::capture(Frame& frame) {
  frame.sections.resize(game_.model->sections().size());
  auto lanes = frame.sections.begin();
  for (const Section& section : game_.model->sections()) {
    if (section.is_table()) {
      const TableMemory table(object(), section.binding);
      lanes->resize(table.used() * section.stride());
      for (std::size_t i = 0; i < table.used(); ++i) {
        capture_row(section, table.header(i), table.row(i), &(*lanes)[i * section.stride()]);
      }
    } else {
      lanes->resize(section.stride());
      capture_row(section, {.generation = 1, .alive = true}, object(), lanes->data());
    }
    ++lanes;
  }
}

void Instance::show(std::span<const double> view) {
  const double* next = view.data();
  for (const Section& section : game_.model->sections()) {
    if (!section.is_table()) {
      section.layout.values_to_object(next, object());
      next += section.layout.value_count();
      continue;
    }
    const TableMemory table(object(), section.binding);
    for (std::size_t i = 0; i < table.used(); ++i) table.header(i).alive = false;
    for (auto left = static_cast<std::size_t>(*next++); left > 0; --left) {
      const auto id = static_cast<std::uint32_t>(*next++);
      const auto index = static_cast<std::uint16_t>(id);
      table.header(index) = {.generation = static_cast<std::uint16_t>(id >> 16),
                             .index = index,
                             .owner = static_cast<Seat>(static_cast<std::uint16_t>(*next++)),
                             .alive = true};
      table.used() = std::max(table.used(), index + 1U);
      section.layout.values_to_object(next, table.row(index));
      next += section.layout.value_count();
    }
  }
}

}  // namespace tickline
