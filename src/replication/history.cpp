#include "replication/history.hpp"

#include "base/prefetch.hpp"

namespace tickline {

History::History(std::shared_ptr<const Model> model, TickNumber tick)
    : model_(std::move(model)), tick_(tick), changed_at_(model_->slot_count(), tick), living_changed_at_(tick) {
  for (Frame& frame : frames_) frame.sections.resize(model_->sections().size());
}

void History::prefetch() const {
  // The frame to be written, and those that a stream's baselines use.
  for (const TickNumber tick : {tick_ + 1, tick_, tick_ - 2, tick_ - 4}) {
    for (const Lanes& lanes : frame(tick).sections) tickline::prefetch(std::span(lanes));
  }
  tickline::prefetch(living());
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
      if (old == nullptr || !std::equal(row, row + stride, old)) changed_at_[section.first_slot + index] = tick_;
      if (old != nullptr && old[section.identity_lane()] != identity) living_changed_at_ = tick_;
      if (!section.alive(row)) continue;
      living_.push_back({.slot = section.first_slot + index,
                         .identity = identity,
                         .section = static_cast<std::uint16_t>(number),
                         .index = static_cast<std::uint16_t>(index)});
    }
  }
}

}  // namespace tickline
