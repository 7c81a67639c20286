#include "session/time_sync.hpp"

#include <algorithm>
#include <span>

namespace tickline::rollback {
namespace {

/// Slowing starts at the first lead, and goes on down to the second.
constexpr double dead_zone_frames = 1;
constexpr double level_frames = 0.4;
/// For each frame of lead. It takes about a second to act, which is well over the time that the news takes.
constexpr double slowing_per_frame = 0.015;
constexpr double most_slowing = 0.1;
constexpr Duration stall_retry = 2ms;
/// After a hitch, at most this many frames are made up.
constexpr int max_owed_frames = 4;

}  // namespace

void LeadMeter::add_sample(double lead) {
  samples_[count_++ % samples_.size()] = lead;
  const double least = std::ranges::min(std::span(samples_).first(std::min(count_, samples_.size())));
  local_ = local_.value_or(least) + (least - local_.value_or(least)) / 8;
}

void Pacer::note_stall(TimePoint now) { retry_at_ = now + stall_retry; }

void Pacer::note_frame(double frames_ahead, TimePoint now) {
  slowing_ = frames_ahead > (slowing_ ? level_frames : dead_zone_frames);
  const double stretch = slowing_ ? std::min(frames_ahead * slowing_per_frame, most_slowing) : 0;
  due_at_ = std::clamp(due_at_ + period_ + from_seconds(to_seconds(period_) * stretch),
                       now - (max_owed_frames - 1) * period_, now + 2 * period_);
}

}  // namespace tickline::rollback
