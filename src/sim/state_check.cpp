#include "sim/state_check.hpp"

namespace tickline {
namespace {

std::string name_of_lane(const Section& section, std::size_t lane) {
  for (const Leaf& leaf : section.layout.leaves()) {
    if (lane < leaf.first_lane + leaf.lane_count) return leaf.path;
  }
  return "owner, teleports or id";
}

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
std::optional<std::string> compare_rows(const Section& section, const std::uint32_t* server,
                                        const std::uint32_t* client) {
  if (server == nullptr && client == nullptr) return std::nullopt;
  if (server == nullptr || client == nullptr) return server == nullptr ? "is gone on the server" : "is missing";
  const auto [expected, actual] = std::mismatch(server, server + section.stride(), client);
  if (expected == server + section.stride()) return std::nullopt;
  return name_of_lane(section, static_cast<std::size_t>(expected - server)) + " is " + std::to_string(*actual) +
         ", not " + std::to_string(*expected);
}

}  // namespace

std::optional<std::string> find_mismatch(const Replica& replica, const Frame& frame) {
  const std::span<const Section> sections = replica.model().sections();
  auto range = replica.known().begin();
  for (std::size_t number = 0; number < sections.size(); ++number) {
    const Section& section = sections[number];
    const Lanes& lanes = frame.sections[number];
    const std::span<const Track> tracks = replica.tracks(number);

    for (std::size_t index = 0; index < std::max(tracks.size(), lanes.size() / section.stride()); ++index) {
      const std::size_t slot = section.first_slot + index;
      while (range != replica.known().end() && range->end <= slot) ++range;
      if (range == replica.known().end() || slot < range->first) continue;
      const auto difference =
          compare_rows(section, server_row(section, lanes, index), client_row(section, tracks, index, replica.tick()));
      if (!difference) continue;
      const std::string row = section.is_table() ? section.name + "[" + std::to_string(index) + "] " : "";
      return "tick " + std::to_string(replica.tick()) + ": " + row + *difference;
    }
  }
  return std::nullopt;
}

}  // namespace tickline
