#include "relay_client/timeline.hpp"

namespace tickline::relay {

void Timeline::keep_draft() {
  Slot& slot = slots_[slot_of(draft_.number)];
  if (slot.inputs == draft_) return;
  std::swap(slot.inputs, draft_);
  slot.revision = ++revision_;
}

void Timeline::confirm(const Roster& log) {
  draft_.assign(log, mask_.size());
  keep_draft();
  confirmed_end_ = log.tick() + 1;
}

void Timeline::predict(const Roster& log, TickNumber end, const OwnInputs& own) {
  if (end <= confirmed_end_) return;
  steady_.stride = mask_.size();
  steady_.players.clear();
  steady_.controls.clear();
  for (const Seat seat : log.taken()) {
    steady_.players.push_back({seat, log.place(seat).key, log.place(seat).connected});
    for (std::size_t i = 0; i < mask_.size(); ++i) steady_.controls.push_back(log.controls(seat)[i] & mask_[i]);
  }
  for (steady_.number = confirmed_end_; steady_.number < end; ++steady_.number) {
    draft_ = steady_;
    own.fill_in(draft_, log);
    keep_draft();
  }
}

rollback::InputStatus Timeline::read(int /*player*/, TickNumber tick, std::span<std::uint8_t> input) const {
  std::memcpy(input.data(), &slots_[slot_of(tick)].revision, sizeof(Revision));
  return tick < confirmed_end_ ? rollback::InputStatus::confirmed : rollback::InputStatus::predicted;
}

}  // namespace tickline::relay
