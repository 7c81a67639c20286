#include "playback/replay_states.hpp"

#include <algorithm>

namespace tickline {

void RecentChecksums::add(TickNumber tick, std::uint64_t value) {
  entries_[count_ % entries_.size()] = {tick, value};
  ++count_;
}

std::optional<std::uint64_t> RecentChecksums::find(TickNumber tick) const {
  for (const Entry& entry : entries_) {
    if (entry.tick == tick) return entry.value;
  }
  return std::nullopt;
}

ReplayStates::ReplayStates(ReplayState first, TickNumber interval) : first_tick_(first.tick), interval_(interval) {
  states_.push_back(std::move(first));
}

bool ReplayStates::wants(TickNumber tick) const { return is_due(tick) && nearest(tick).tick != tick; }

void ReplayStates::add(ReplayState state) {
  const auto place = std::ranges::upper_bound(states_, state.tick, {}, &ReplayState::tick);
  states_.insert(place, std::move(state));
  while (states_.size() > max_states || (states_.size() > 1 && bytes() > max_bytes)) {
    interval_ *= 2;
    std::erase_if(states_, [this](const ReplayState& each) { return !is_due(each.tick); });
  }
}

const ReplayState& ReplayStates::nearest(TickNumber tick) const {
  return *std::prev(std::ranges::upper_bound(states_, std::max(tick, first_tick_), {}, &ReplayState::tick));
}

std::size_t ReplayStates::bytes() const {
  std::size_t total = 0;
  for (const ReplayState& state : states_) {
    const std::size_t seat_bytes = sizeof(Roster::Place) + state.reader.header().repeat_mask.size();
    total += state.game.size() + state.reader.block().size() + state.reader.roster().places().size() * seat_bytes;
  }
  return total;
}

}  // namespace tickline
