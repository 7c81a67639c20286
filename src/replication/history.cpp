#include "replication/history.hpp"

#include "base/prefetch.hpp"

namespace tickline {

History::History(std::shared_ptr<const Model> model, TickNumber tick, std::size_t least_frames)
    : model_(std::move(model)),
      tick_(tick),
      first_tick_(tick + 1),
      position_mask_(std::bit_ceil(std::max<std::size_t>(history_ticks, least_frames)) - 1),
      frames_(position_mask_ + 1),
      changed_at_(model_->slot_count(), tick),
      living_changed_at_(tick) {
  if (std::ranges::any_of(model_->sections(), &Layout::has_hidden_fields, &Section::layout))
    changed_for_owner_at_ = changed_at_;
  for (Frame& frame : frames_) frame.sections.resize(model_->sections().size());
}

void History::prefetch() const {
  // The frame to be written, and those that a stream's baselines use.
  for (const TickNumber tick : {tick_ + 1, tick_, tick_ - 2, tick_ - 4}) {
    for (const Lanes& lanes : frame(tick).sections) tickline::prefetch(std::span(lanes));
  }
  tickline::prefetch(living());
}

inline void History::note_change(const Section& section, std::uint32_t slot, const std::uint32_t* row,
                                 const std::uint32_t* old) {
  if (!section.layout.has_hidden_fields()) {
    changed_at_[slot] = tick_;
    return;
  }
  const bool same_entity = old != nullptr && old[section.identity_lane()] == row[section.identity_lane()];
  Audience widest = same_entity ? Audience::server : Audience::everyone;
  for (std::size_t i = 0; same_entity && i < section.layout.size(); ++i) {
    if (row[i] != old[i]) widest = std::min(widest, section.layout.lanes()[i].audience);
  }
  if (widest == Audience::everyone) changed_at_[slot] = tick_;
  if (widest != Audience::server) changed_for_owner_at_[slot] = tick_;
}

void History::find_changes() {
  living_.clear();
  for (std::size_t number = 0; number < model_->sections().size(); ++number) {
    const Section& section = model_->sections()[number];
    const Lanes& now = frame(tick_).sections[number];
    const Lanes& before = frame(tick_ - 1).sections[number];
    if (now.size() != before.size()) living_changed_at_ = tick_;
    const std::size_t stride = section.stride();
    for (std::uint32_t index = 0; index * stride < now.size(); ++index) {
      const std::uint32_t* row = &now[index * stride];
      const std::uint32_t* old = index * stride < before.size() ? &before[index * stride] : nullptr;
      const std::uint32_t identity = row[section.identity_lane()];
      if (old == nullptr || !std::equal(row, row + stride, old))
        note_change(section, section.first_slot + index, row, old);
      if (old != nullptr && old[section.identity_lane()] != identity) living_changed_at_ = tick_;
      if (!section.alive(row)) continue;
      living_.push_back({.slot = section.first_slot + index,
                         .client_slot = section.first_slot + index,
                         .identity = identity,
                         .section = static_cast<std::uint16_t>(number),
                         .index = static_cast<std::uint16_t>(index)});
    }
  }
}

}  // namespace tickline
