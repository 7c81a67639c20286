#include "link/clocks.hpp"

#include <algorithm>
#include <cmath>

namespace tickline {
namespace {

constexpr Duration easing_time = 500ms;
constexpr Duration input_margin = 4ms;
/// Until inputs are measured, assume that each waits this long for the game's next frame.
constexpr Duration usual_frame = 17ms;
constexpr Duration render_margin = 4ms;
constexpr Duration max_jitter_allowance = 300ms;

}  // namespace

bool SlewedClock::aim_at(double target) {
  target_ = target;
  if (std::abs(target - offset_) < ticks(jump_threshold)) return false;
  offset_ = target;
  return true;
}

double SlewedClock::advance(TimePoint now, double faster, double slower) {
  const double elapsed = std::max(0.0, ticks(now - updated_));
  updated_ = std::max(updated_, now);
  const double eased = (target_ - offset_) * std::min(1.0, elapsed / ticks(easing_time));
  offset_ += std::clamp(eased, -slower * elapsed, faster * elapsed);
  return local(updated_) + offset_;
}

InputClock::InputClock(double tick_rate, TimePoint sent_at, double position) : clock_(tick_rate, sent_at) {
  clock_.jump_to(position + clock_.ticks(usual_frame + input_margin));
}

void InputClock::handle_pong(const Pong& pong, TimePoint sent_at) {
  const double by_ping = pong.position - clock_.local(sent_at);
  // Nothing arrives too early by chance, so one such sample proves that the room's clock was set back by a stall.
  if (by_ping + clock_.ticks(SlewedClock::jump_threshold + max_jitter_allowance) < clock_.target()) {
    sample_count_ = 0;
    sent_.fill({});
  }
  const bool measured = pong.slack && sent_[slot_of(pong.slack->tick)].tick == pong.slack->tick;
  const double needed =
      measured ? static_cast<double>(pong.slack->tick) - pong.slack->ticks - sent_[slot_of(pong.slack->tick)].since
               : by_ping + clock_.ticks(usual_frame);
  add_sample(needed + clock_.ticks(input_margin));
}

void InputClock::add_sample(double needed_offset) {
  samples_[sample_count_++ % samples_.size()] = needed_offset;
  const std::size_t count = std::min(sample_count_, samples_.size());
  auto sorted = samples_;
  std::ranges::sort(std::span(sorted).first(count), std::greater{});
  // Passing over the worst two keeps one hiccup from adding delay for seconds.
  jumped_ |= clock_.aim_at(sorted[std::min<std::size_t>(2, (count - 1) / 2)]);
}

double InputClock::advance(TimePoint now) {
  const double local = clock_.local(now);
  frame_before_ = jumped_ ? local - clock_.ticks(usual_frame) : frame_;
  frame_ = local;
  // Being late costs corrections, and being early only delay, so it hurries more than it dawdles.
  return clock_.advance(now, 0.2, 0.05);
}

void RenderClock::handle_snapshot(TickNumber tick, TimePoint now) {
  const TickNumber previous = arrival_count_ == 0 ? tick - 1 : newest_;
  const double local = clock_.local(now);
  arrivals_[arrival_count_++ % arrivals_.size()] = {local, static_cast<double>(previous) - local,
                                                    static_cast<double>(tick) - local};
  newest_ = tick;
}

void RenderClock::retarget() {
  const std::size_t count = std::min(arrival_count_, arrivals_.size());
  const Arrival& last = arrivals_[(arrival_count_ - 1) % arrivals_.size()];
  std::array<double, std::tuple_size_v<decltype(arrivals_)>> offsets{};
  double punctual = last.affordable;
  double level = last.level;
  for (std::size_t i = 0; i < count; ++i) {
    offsets[i] = arrivals_[i].affordable;
    if (arrivals_[i].local <= last.local - clock_.ticks(easing_time)) continue;
    punctual = std::max(punctual, offsets[i]);
    level = std::max(level, arrivals_[i].level);
  }
  const std::size_t tolerated = count * 3 / 100;
  std::nth_element(offsets.data(), offsets.data() + tolerated, offsets.data() + count);
  const double target = std::clamp(offsets[tolerated], punctual - clock_.ticks(max_jitter_allowance), punctual) -
                        clock_.ticks(render_margin);
  if (targeted_count_ == 0) clock_.jump_to(target);
  clock_.aim_at(target);
  targeted_count_ = arrival_count_;
  delay_ticks_ = level - clock_.offset();
}

double RenderClock::advance(TimePoint now) {
  if (targeted_count_ != arrival_count_) retarget();
  return clock_.advance(now, 0.1, 0.25);
}

}  // namespace tickline
