#include "cli/update_meter.hpp"

#include <utility>

namespace tickline::cli {

Duration UpdateMeter::add(std::uint64_t session, TickNumber tick, TimePoint now) {
  ++updates_;
  longest_gap_ = longest_gap(now);
  const Duration gap = now - std::exchange(last_at_, now);

  if (session != session_.id) session_ = {.id = session, .first_tick = tick};
  const auto ticks = static_cast<double>(tick - session_.first_tick);
  const double seconds = to_seconds(now - start_);
  const double deviation = ticks - session_.mean_tick;
  session_.count += 1;
  session_.mean_tick += deviation / session_.count;
  session_.mean_seconds += (seconds - session_.mean_seconds) / session_.count;
  tick_by_tick_ += deviation * (ticks - session_.mean_tick);
  tick_by_seconds_ += deviation * (seconds - session_.mean_seconds);
  return gap;
}

std::optional<double> UpdateMeter::ticks_per_second() const {
  if (tick_by_seconds_ <= 0) return std::nullopt;
  return tick_by_tick_ / tick_by_seconds_;
}

}  // namespace tickline::cli
