#include "replication/view.hpp"

#include <limits>

namespace tickline {

void View::build(const Replica& replica, double tick, const Prediction* own) {
  numbers_.clear();
  const std::span<const Section> sections = replica.model().sections();
  for (std::size_t number = 0; number < sections.size(); ++number) {
    const Section& section = sections[number];
    const std::span<const Track> tracks = replica.tracks(number);
    if (section.is_table()) {
      add_table(section, tracks, tick, own != nullptr && own->section() == number ? own : nullptr);
    } else if (tracks.empty()) {
      section.layout.dequantize(section.layout.usual_lanes().data(), add_values(section));
    } else {
      const Shown shown = shown_by(tracks[0], tick);
      blender_.blend(section, shown.row, shown.later, shown.share, add_values(section));
    }
  }
}

View::Shown View::shown_by(const Track& track, double tick) {
  std::size_t back = 0;
  while (back + 1 < track.size() && static_cast<double>(track.span(back).first) > tick) ++back;
  Shown shown{.known_until = track.span(back).last, .row = track.row(back)};
  if (back == 0) return shown;
  shown.later = track.row(back - 1);
  shown.share = (tick - static_cast<double>(shown.known_until)) /
                static_cast<double>(track.span(back - 1).first - shown.known_until);
  return shown;
}

void View::add_table(const Section& section, std::span<const Track> tracks, double tick, const Prediction* own) {
  shown_.clear();
  for (std::size_t position = 0; position < tracks.size(); ++position) {
    if (tracks[position].size() == 0) continue;
    Shown shown = own != nullptr && own->position() == position
                      ? Shown{.known_until = std::numeric_limits<TickNumber>::max(), .row = own->row()}
                      : shown_by(tracks[position], tick);
    shown.index = section.index_of(shown.row, position);
    if (section.alive(shown.row)) shown_.push_back(shown);
  }
  if (section.filtered) {
    // A row that left and came back may be held twice, until the news of its old slot arrives.
    std::ranges::sort(shown_, {}, [](const Shown& each) { return std::pair(each.index, ~each.known_until); });
    shown_.erase(std::ranges::unique(shown_, {}, &Shown::index).begin(), shown_.end());
  }

  numbers_.push_back(static_cast<double>(shown_.size()));
  for (const Shown& shown : shown_) {
    numbers_.push_back(entity_id(shown.row[section.identity_lane()], shown.index));
    numbers_.push_back(shown.row[section.owner_lane()]);
    if (own != nullptr && shown.row == own->row()) {
      std::ranges::copy(own->values(), add_values(section));
    } else {
      blender_.blend(section, shown.row, shown.later, shown.share, add_values(section));
    }
  }
}

double* View::add_values(const Section& section) {
  const std::size_t first = numbers_.size();
  numbers_.resize(first + section.layout.value_count());
  return numbers_.data() + first;
}

}  // namespace tickline
