#include "rollback/effects.hpp"

#include <algorithm>
#include <cstdlib>

namespace tickline::rollback {

bool Effects::emit(FrameNumber frame, Bytes bytes) {
  Entry* same = nullptr;
  for (Entry& entry : live()) {
    if (!entry.doubted || entry.status != EffectStatus::predicted || !std::ranges::equal(entry.bytes, bytes)) continue;
    if (same == nullptr || std::abs(entry.frame - frame) < std::abs(same->frame - frame)) same = &entry;
  }
  if (same == nullptr) {
    if (count_ == max_open) return false;
    if (count_ == entries_.size()) entries_.emplace_back();
    same = &entries_[count_++];
    *same = {.id = ++last_id_, .bytes = std::move(same->bytes)};
    same->bytes.assign(bytes.begin(), bytes.end());
  }
  same->frame = frame;
  same->doubted = false;
  return true;
}

void Effects::doubt_from(FrameNumber frame) {
  for (Entry& entry : live()) entry.doubted |= entry.frame >= frame;
}

void Effects::settle_before(FrameNumber frame) {
  for (Entry& entry : live()) {
    if (entry.status != EffectStatus::predicted || entry.frame >= frame) continue;
    entry.status = entry.doubted ? EffectStatus::cancelled : EffectStatus::confirmed;
  }
}

void Effects::cancel_open() {
  for (Entry& entry : live()) {
    if (entry.status == EffectStatus::predicted) entry.status = EffectStatus::cancelled;
  }
}

std::optional<Effect> Effects::poll() {
  const std::span<Entry> entries = live();
  const auto next = std::ranges::find_if(
      entries, [](const Entry& entry) { return !entry.announced || entry.status != EffectStatus::predicted; });
  if (next == entries.end()) return std::nullopt;
  if (!next->announced) {
    next->announced = true;
    return Effect{EffectStatus::predicted, next->id, next->frame, next->bytes};
  }
  std::rotate(next, next + 1, entries.end());
  const Entry& done = entries_[--count_];
  return Effect{done.status, done.id, done.frame, done.bytes};
}

bool StepRequest::emit(Bytes effect) const { return effects_ == nullptr || effects_->emit(frame, effect); }

}  // namespace tickline::rollback
