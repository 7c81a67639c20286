#include "io/udp_relay.hpp"

namespace tickline::io::testing {

Endpoint endpoint_of(const std::string& host, std::uint16_t port) { return resolve(host, port).value().front(); }

UdpRelay::UdpRelay(std::uint16_t server_port)
    : server_(endpoint_of("127.0.0.1", server_port)),
      front_(quic::UdpSocket::bound_to(endpoint_of("127.0.0.1")).value()) {
  rebind();
}

std::uint16_t UdpRelay::port() const { return local_endpoint(front_.descriptor()).port(); }

void UdpRelay::rebind() { back_ = quic::UdpSocket::connected_to(server_).value(); }

void UdpRelay::poll(TimePoint now) {
  take_from(front_, true, now);
  take_from(back_, false, now);
  for (; !delayed_.empty() && delayed_.front().due <= now; delayed_.pop_front()) {
    const Buffer& bytes = delayed_.front().bytes;
    if (delayed_.front().upward) {
      send(back_.descriptor().number(), bytes.data(), bytes.size(), 0);
    } else {
      sendto(front_.descriptor().number(), bytes.data(), bytes.size(), 0, &client_.any, client_.size());
    }
  }
}

void UdpRelay::take_from(const quic::UdpSocket& socket, bool upward, TimePoint now) {
  const auto arrivals = incoming_.read(socket, now).value_or(std::span<const quic::Arrival>());
  for (const quic::Arrival& arrival : arrivals) {
    if (upward) client_ = arrival.path.remote;
    ++(upward ? packets_up : packets_down);
    if (std::bernoulli_distribution(loss)(random_)) continue;
    delayed_.push_back({now + delay, upward, Buffer(arrival.bytes.begin(), arrival.bytes.end())});
  }
}

}  // namespace tickline::io::testing
