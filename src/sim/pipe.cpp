#include "sim/pipe.hpp"

namespace tickline {

void Pipe::set_path(const PathConditions& path) {
  stream_ = path.stream;
  line_.set({.delay = path.rtt / 2,
             .jitter = path.jitter,
             .loss = 1 - (1 - path.loss) * (1 - path.corruption),
             .duplication = path.duplication});
}

void Pipe::send(Lane lane, Bytes packet, TimePoint now) {
  if (stream_) lane = Lane::reliable;
  if (lane == Lane::reliable || packet.size() <= max_datagram_bytes) push(lane, Signal::packet, packet, now);
}

void Pipe::push(Lane lane, Signal signal, Bytes packet, TimePoint now) {
  if (cut_ && lane == Lane::unreliable) return;
  Buffer tagged(packet.begin(), packet.end());
  tagged.push_back(static_cast<std::uint8_t>(signal));
  line_.push(lane, tagged, now);
}

void Pipe::advance(TimePoint now, bool cut) {
  cut_ = cut;
  while (auto packet = line_.poll(now)) {
    const auto signal = static_cast<Signal>(packet->back());
    packet->pop_back();
    unread_bytes_ += packet->size();
    unread_.push_back({signal, *std::move(packet)});
  }
}

std::optional<Pipe::Delivery> Pipe::receive() {
  if (cut_ || unread_.empty()) return std::nullopt;
  Delivery delivery = std::move(unread_.front());
  unread_.pop_front();
  unread_bytes_ -= delivery.packet.size();
  return delivery;
}

}  // namespace tickline
