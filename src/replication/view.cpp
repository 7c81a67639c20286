#include "replication/view.hpp"

#include "replication/blend.hpp"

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
      const Lanes unheard = section.layout.usual_lanes();
      section.layout.dequantize(unheard.data(), add_values(section, 0, unheard.data()));
    } else {
      add_row(section, 0, tracks[0], tick);
    }
  }
}

void View::add_table(const Section& section, std::span<const Track> tracks, double tick, const Prediction* own) {
  const std::size_t count_at = numbers_.size();
  numbers_.push_back(0);
  row_count_ = 0;
  for (std::size_t index = 0; index < tracks.size(); ++index) {
    if (own != nullptr && own->index() == index) {
      std::ranges::copy(own->values(), add_values(section, index, own->row()));
    } else if (tracks[index].size() > 0) {
      add_row(section, index, tracks[index], tick);
    }
  }
  numbers_[count_at] = static_cast<double>(row_count_);
}

void View::add_row(const Section& section, std::size_t index, const Track& track, double tick) {
  std::size_t back = 0;
  while (back + 1 < track.size() && static_cast<double>(track.span(back).first) > tick) ++back;
  const std::uint32_t* row = track.row(back);
  if (!section.alive(row)) return;
  double* values = add_values(section, index, row);
  section.layout.dequantize(row, values);

  const double past_row = tick - static_cast<double>(track.span(back).last);
  if (back == 0 || past_row <= 0 || is_jump(section, row, track.row(back - 1))) return;
  later_.resize(section.layout.value_count());
  change_.resize(later_.size());
  section.layout.dequantize(track.row(back - 1), later_.data());
  find_change(section.layout, values, later_.data(), change_.data());
  const auto gap = static_cast<double>(track.span(back - 1).first - track.span(back).last);
  apply_change(section.layout, change_.data(), past_row / gap, values);
}

double* View::add_values(const Section& section, std::size_t index, const std::uint32_t* row) {
  if (section.is_table()) {
    ++row_count_;
    numbers_.push_back(entity_id(row[section.identity_lane()], static_cast<std::uint32_t>(index)));
    numbers_.push_back(row[section.owner_lane()]);
  }
  const std::size_t first = numbers_.size();
  numbers_.resize(first + section.layout.value_count());
  return numbers_.data() + first;
}

}  // namespace tickline
