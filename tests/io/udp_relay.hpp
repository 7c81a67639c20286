#pragma once

#include <deque>
#include <random>

#include "io/quic/udp_batches.hpp"

namespace tickline::io::testing {

Endpoint endpoint_of(const std::string& host, std::uint16_t port = 0);

/// Stands between one client and its server on loopback, as a bad network and a NAT would.
class UdpRelay {
 public:
  explicit UdpRelay(std::uint16_t server_port);

  std::uint16_t port() const;
  void poll(TimePoint now);
  /// From now on the server sees another port.
  void rebind();

  /// In each direction.
  double loss = 0;
  Duration delay{};
  /// What was offered, lost or not.
  std::size_t packets_up = 0;
  std::size_t packets_down = 0;

 private:
  struct Delayed {
    TimePoint due;
    bool upward = false;
    Buffer bytes;
  };

  void take_from(const quic::UdpSocket& socket, bool upward, TimePoint now);

  Endpoint server_;
  quic::UdpSocket front_;
  quic::UdpSocket back_;
  quic::Address client_{};
  quic::ReceiveBatch incoming_{256};
  std::deque<Delayed> delayed_;
  std::mt19937 random_{7};
};

}  // namespace tickline::io::testing
