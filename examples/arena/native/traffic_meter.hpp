#pragma once

#include <memory>
#include <tickline/rollback/transport.hpp>

namespace arena {

/// Counts what a session sends. A transport for Steam or a console has the same three functions.
class TrafficMeter : public tickline::rollback::Transport {
 public:
  using Address = tickline::rollback::Address;
  template <class T = void>
  using Result = tickline::rollback::Result<T>;

  Result<Address> resolve(std::string_view text) override { return inner->resolve(text); }
  Result<std::optional<tickline::rollback::Packet>> receive() override { return inner->receive(); }
  Result<> send(const Address& to, tickline::rollback::Bytes packet) override {
    constexpr std::size_t ip_and_udp_bytes = 28;
    bytes_sent += packet.size() + ip_and_udp_bytes;
    ++packets_sent;
    return inner->send(to, packet);
  }

  std::shared_ptr<Transport> inner;
  std::uint64_t bytes_sent = 0;
  std::uint64_t packets_sent = 0;
};

}  // namespace arena
