#include "replication/input_sender.hpp"

#include <cmath>

namespace tickline {
namespace {

constexpr std::size_t remembered_seconds = 8;
/// With no snapshot for this long, the avatar stops where it is.
constexpr Duration max_unconfirmed = 1s;
/// An acknowledgement goes alone when no input has carried it for this long.
constexpr Duration ack_patience = 50ms;
constexpr std::size_t max_input_packet_bits = 7000;
/// For each input: whether it is a repeat, and its view lag.
constexpr std::size_t max_extra_bits = 35;
/// On datagrams each input is repeated until it is used, in at most this many packets.
constexpr TickNumber max_repeats = 32;

}  // namespace

InputSender::InputSender(const Layout& layout, const Welcome& welcome, TimePoint hello_sent_at)
    : layout_(&layout),
      tick_rate_(static_cast<double>(welcome.tick_rate)),
      clock_(tick_rate_, hello_sent_at, welcome.position),
      inputs_(layout.size(), remembered_seconds * static_cast<std::size_t>(welcome.tick_rate)),
      newest_(welcome.tick),
      send_from_(welcome.tick) {}

void InputSender::update(Lanes& controls, const Replica& replica, ClientLink& link, TimePoint now) {
  const auto ack = replica.ack();
  if (!ack) return;
  const double lead = std::ceil(to_seconds(link.round_trip() + max_unconfirmed) * tick_rate_) + 1;
  const double limit = static_cast<double>(replica.tick()) + std::min(lead, static_cast<double>(inputs_.window() - 2));
  const double position = std::min(clock_.advance(now), limit);
  const auto due = static_cast<TickNumber>(std::floor(position));
  if (clock_.poll_jumped()) {
    ++jumps_;
    newest_ = std::min(newest_, due - 1);
    send_from_ = due;
  }

  const TickNumber before = newest_;
  if (newest_ < replica.tick()) {
    // Those ticks have run. The last still goes, or a client that is always late would never be heard.
    newest_ = std::max(newest_, std::min(replica.tick(), due - 1));
    send_from_ = std::max(send_from_, newest_ + 1);
  }
  while (newest_ < due) {
    ++newest_;
    const bool will_be_sent = newest_ >= send_from_;
    inputs_.put(newest_, will_be_sent ? std::span<const std::uint32_t>(controls) : layout_->usual_lanes(),
                view_lag_at(newest_));
    if (!will_be_sent) continue;
    clock_.note_sent(newest_);
    clear_presses(*layout_, controls);
  }
  fraction_ = std::clamp(position - static_cast<double>(newest_), 0.0, 1.0);
  if (newest_ != before || (ack->sequence != packet_.ack.sequence && now - sent_at_ >= ack_patience)) {
    send(replica, *ack, link, now);
  }
}

ViewLag InputSender::view_lag_at(TickNumber tick) const {
  if (!view_) return ViewLag::none;
  const double steps = (static_cast<double>(tick) - *view_) * detail::view_steps_per_tick;
  return static_cast<ViewLag>(std::lround(std::clamp(steps, 0.0, 65535.0)));
}

void InputSender::send(const Replica& replica, SnapshotAck ack, ClientLink& link, TimePoint now) {
  const auto per_packet = static_cast<TickNumber>(
      std::min(InputPacket::max_inputs, max_input_packet_bits / (layout_->max_whole_bits() + max_extra_bits)));
  if (!link.stream()) {
    const TickNumber unused = std::min(replica.tick() + 1, newest_);
    send_from_ = std::max({send_from_, unused, newest_ + 1 - std::min(per_packet, max_repeats)});
  }
  packet_.ack = ack;
  packet_.first_tick = send_from_;
  do {
    const TickNumber count = std::clamp<TickNumber>(newest_ + 1 - packet_.first_tick, 0, per_packet);
    packet_.count = static_cast<std::size_t>(count);
    packet_.lanes.clear();
    packet_.view_lags.clear();
    for (TickNumber i = 0; i < count; ++i) {
      const auto input = inputs_.at(packet_.first_tick + i);
      packet_.lanes.insert(packet_.lanes.end(), input.begin(), input.end());
      if (view_) packet_.view_lags.push_back(inputs_.view_lag(packet_.first_tick + i));
    }
    link.send_unreliable(packet_.write(out_, *layout_), now);
    packet_.first_tick += count;
  } while (packet_.first_tick <= newest_);
  if (link.stream()) send_from_ = packet_.first_tick;
  sent_at_ = now;
}

}  // namespace tickline
