#include "cli/bot.hpp"

#include <cmath>

#include "host/clock.hpp"

namespace tickline::cli {
namespace {

/// Pings and retries need frames in a slow room too.
constexpr int min_frame_rate = 20;

}  // namespace

Bot::Bot(io::ClientLoop& loop, const Destination& server, JoinRequest request, std::size_t number)
    : client_(loop, server, io::random_secret_key(), {.request = std::move(request)}), number_(number) {
  client_.core().on_snapshot = [this](const Replica& replica, TimePoint now) {
    // A tick may come in several packets.
    if (std::exchange(snapshots_seen_, core().snapshot_count()) == core().snapshot_count()) return;
    const Duration gap = meter_.add(core().welcome().session, replica.tick(), now);
    if (gaps_ != nullptr && meter_.updates() > 1) gaps_->add(gap);
  };
}

TimePoint Bot::update(TimePoint now) {
  if (now < next_frame_) return next_frame_;
  // Earlier bots' frames have taken time, which would otherwise show in this one's ping.
  now = current_time();
  ClientCore& core = client_.core();
  const auto tick_rate = static_cast<int>(core.welcome().tick_rate);
  if (steering_ != nullptr) {
    if (!steering_since_) steering_since_ = now;
    const auto tick = static_cast<std::int64_t>(std::floor(to_seconds(now - *steering_since_) * tick_rate));
    core.set_controls(steering_->controls(number_, tick, tick_rate));
  }
  client_.update(now);
  while (core.poll_event()) continue;

  const double frame_rate = std::max(tick_rate, min_frame_rate);
  const TimePoint origin = steering_since_.value_or(now);
  const double frame = std::floor(to_seconds(now - origin) * frame_rate) + 1;
  next_frame_ = origin + from_seconds(frame / frame_rate) + 1us;
  return next_frame_;
}

void Bot::start_measuring(TimePoint now, GapHistogram& gaps) {
  gaps_ = &gaps;
  meter_ = UpdateMeter(now);
  before_ = {};
  before_ = counts();
}

Bot::Counts Bot::counts() const {
  const LinkTotals& totals = core().link().totals();
  return {.bytes_down = client_.dialer().bytes_read() - before_.bytes_down,
          .bytes_up = client_.dialer().bytes_sent() - before_.bytes_up,
          .reconnects = totals.reconnects - before_.reconnects,
          .seats_lost = totals.seats_lost - before_.seats_lost};
}

}  // namespace tickline::cli
