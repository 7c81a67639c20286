#pragma once

#include <memory>
#include <tickline/rollback/transport.hpp>

namespace tickline::rollback {

/// What a session uses unless it is given another transport. Make one yourself to learn the port that the system picks.
/// Addresses are `host:port`, with an IPv6 address in brackets.
class UdpTransport : public Transport {
 public:
  /// `listen` is an address, or a port alone for every interface, over both IPv4 and IPv6. Port 0 lets the system pick.
  static Result<std::shared_ptr<UdpTransport>> open(std::string_view listen = "0");

  virtual std::uint16_t port() const = 0;
};

}  // namespace tickline::rollback
