#pragma once

#include <netinet/in.h>

#include <tickline/error.hpp>

#include "io/net/endpoint.hpp"

namespace tickline::io::quic {

/// As `Endpoint`, in a fifth of the space.
union Address {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;

  static Address of(const sockaddr* address, socklen_t size);
  bool is_v6() const { return any.sa_family == AF_INET6; }
  socklen_t size() const { return is_v6() ? sizeof v6 : sizeof v4; }
  IpAddress ip() const;
  bool operator==(const Address& other) const;
};

struct Path {
  Address local{};
  Address remote{};

  bool operator==(const Path&) const = default;
};

/// A non-blocking UDP socket that stamps arrivals and never fragments.
class UdpSocket {
 public:
  UdpSocket() = default;
  /// A server's. An IPv6 wildcard takes IPv4 too.
  static Result<UdpSocket> bound_to(const Endpoint& endpoint);
  /// A client's, which hears of ICMP errors. The error is an `errno` value.
  static std::expected<UdpSocket, int> connected_to(const Endpoint& endpoint);

  const Descriptor& descriptor() const { return descriptor_; }
  const Address& local() const { return local_; }
  bool connected() const { return connected_; }
  /// It has many addresses, so each packet names its own.
  bool wildcard() const { return wildcard_; }
  /// About how many small packets fit in the buffer that the system granted.
  std::size_t packet_capacity() const;

 private:
  UdpSocket(int family, int buffer_bytes);
  void set(int level, int option, int value) const;
  void learn_local_address();

  Descriptor descriptor_;
  Address local_{};
  bool connected_ = false;
  bool wildcard_ = false;
};

}  // namespace tickline::io::quic
