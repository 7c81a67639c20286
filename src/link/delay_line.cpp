#include "link/delay_line.hpp"

#include <algorithm>

namespace tickline {
namespace {

constexpr int max_retransmissions = 16;
/// A sender notices a loss only when later packets are acknowledged.
constexpr Duration loss_detection = 30ms;

}  // namespace

bool DelayLine::transparent() const {
  return waiting_.empty() && impairments_.delay + impairments_.jitter == Duration{} &&
         impairments_.loss + impairments_.duplication == 0;
}

Duration DelayLine::travel_time() {
  return impairments_.delay + from_seconds(to_seconds(impairments_.jitter) * uniform());
}

void DelayLine::push(Lane lane, Bytes packet, TimePoint now) {
  const auto deliver_at = [&](TimePoint due) { waiting_.emplace(due, Buffer(packet.begin(), packet.end())); };
  if (lane == Lane::reliable) {
    for (int tries = 0; tries < max_retransmissions && uniform() < impairments_.loss; ++tries) {
      now += 2 * impairments_.delay + loss_detection;
    }
    last_reliable_ = std::max(last_reliable_, now + travel_time());
    deliver_at(last_reliable_);
  } else if (uniform() >= impairments_.loss) {
    deliver_at(now + travel_time());
    if (uniform() < impairments_.duplication) deliver_at(now + travel_time() + travel_time());
  }
}

std::optional<Buffer> DelayLine::poll(TimePoint now) {
  if (waiting_.empty() || waiting_.begin()->first > now) return std::nullopt;
  return std::move(waiting_.extract(waiting_.begin()).mapped());
}

void DelayLine::clear() {
  waiting_.clear();
  last_reliable_ = {};
}

}  // namespace tickline
