#include "sim/state_check.hpp"

#include "game/lane_text.hpp"

namespace tickline {
namespace {

const std::uint32_t* server_row(const Section& section, const Lanes& lanes, std::size_t index) {
  const std::size_t at = index * section.stride();
  return at < lanes.size() && section.alive(&lanes[at]) ? &lanes[at] : nullptr;
}

const std::uint32_t* client_row(const Section& section, std::span<const Track> tracks, std::size_t index,
                                TickNumber tick) {
  const std::uint32_t* row = index < tracks.size() ? tracks[index].row_on(tick) : nullptr;
  return row != nullptr && section.alive(row) ? row : nullptr;
}

/// Either row is null when there is no entity.
std::optional<std::string> compare_rows(const Section& section, Seat viewer, const std::uint32_t* server,
                                        const std::uint32_t* client) {
  if (client == nullptr && (server == nullptr || section.filtered)) return std::nullopt;
  if (server == nullptr || client == nullptr) return server == nullptr ? "is gone on the server" : "is missing";
  Lanes visible;
  if (section.layout.has_hidden_fields()) {
    visible.assign(server, server + section.stride());
    section.layout.hide(server[section.owner_lane()] == index_of(viewer) ? Audience::owner : Audience::everyone,
                        visible.data());
    server = visible.data();
  }
  const auto found = find_row_difference(section, client, server);
  if (!found) return std::nullopt;
  return found->field + " is " + found->first + ", not " + found->second;
}

}  // namespace

std::optional<std::string> find_mismatch(const Replica& replica, Seat viewer, const Model& model, const Frame& frame) {
  auto range = replica.known().begin();
  for (std::size_t number = 0; number < model.sections().size(); ++number) {
    const Section& section = model.sections()[number];
    const Lanes& lanes = frame.sections[number];
    const std::span<const Track> tracks = replica.tracks(number);
    const std::size_t count = std::max(tracks.size(), section.filtered ? 0 : lanes.size() / section.stride());

    for (std::size_t position = 0; position < count; ++position) {
      const std::size_t slot = section.first_slot + position;
      while (range != replica.known().end() && range->end <= slot) ++range;
      if (range == replica.known().end() || slot < range->first) continue;
      const std::uint32_t* held = client_row(section, tracks, position, replica.tick());
      const std::size_t index = held == nullptr ? position : section.index_of(held, position);
      const auto difference = compare_rows(section, viewer, server_row(section, lanes, index), held);
      if (!difference) continue;
      const std::string row = section.is_table() ? section.name + "[" + std::to_string(index) + "] " : "";
      return "tick " + std::to_string(replica.tick()) + ": " + row + *difference;
    }
  }
  return std::nullopt;
}

void Staleness::add(const Replica& replica) {
  for (std::size_t number = 0; number < replica.model().sections().size(); ++number) {
    const Section& section = replica.model().sections()[number];
    for (const Track& track : replica.tracks(number)) {
      if (!section.is_table() || track.size() == 0 || !section.alive(track.row(0))) continue;
      const TickNumber age = replica.tick() - track.span(0).last;
      ++count;
      total += age;
      most = std::max(most, age);
    }
  }
}

}  // namespace tickline
