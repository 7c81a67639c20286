#include "io/quic/udp_socket.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "io/http/url.hpp"
#include "io/quic/limits.hpp"

namespace tickline::io::quic {
namespace {

/// The kernel charges a packet for its bookkeeping too.
constexpr std::size_t charge_per_packet = 1024;

std::unexpected<Error> bind_error(const Endpoint& endpoint, int error) {
  const std::string start =
      "can't listen for QUIC on " + host_and_port(endpoint.address().to_string(), endpoint.port());
  if (error != EADDRINUSE) return fail("listen_failed", start + ": " + system_message(error));
  return fail("port_in_use",
              fmt::format("{}: UDP port {} is already in use; stop the other program, or choose another port", start,
                          endpoint.port()));
}

}  // namespace

Address Address::of(const sockaddr* address, socklen_t size) {
  Address result{};
  std::memcpy(&result, address, std::min<std::size_t>(size, sizeof result));
  return result;
}

IpAddress Address::ip() const {
  Endpoint endpoint;
  std::memcpy(&endpoint.storage, this, size());
  return endpoint.address();
}

bool Address::operator==(const Address& other) const { return std::memcmp(&any, &other.any, size()) == 0; }

UdpSocket::UdpSocket(int family, int buffer_bytes)
    : descriptor_(socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  if (!descriptor_) return;
  set(SOL_SOCKET, SO_RCVBUF, buffer_bytes);
  set(SOL_SOCKET, SO_SNDBUF, buffer_bytes);
  set(SOL_SOCKET, SO_TIMESTAMPNS, 1);
  set(IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
  if (family == AF_INET6) {
    set(IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE);
    set(IPPROTO_IPV6, IPV6_V6ONLY, 0);
  }
}

Result<UdpSocket> UdpSocket::bound_to(const Endpoint& endpoint) {
  UdpSocket opened(endpoint.storage.ss_family, limits::server_socket_bytes);
  if (!opened.descriptor_) return bind_error(endpoint, errno);
  const IpAddress address = endpoint.address();
  opened.wildcard_ = address == IpAddress{} || address == IpAddress::parse("0.0.0.0");
  if (opened.wildcard_ && endpoint.storage.ss_family == AF_INET6) opened.set(IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
  if (opened.wildcard_ && endpoint.storage.ss_family == AF_INET) opened.set(IPPROTO_IP, IP_PKTINFO, 1);
  if (bind(opened.descriptor_.number(), endpoint.data(), endpoint.size) != 0) return bind_error(endpoint, errno);
  opened.learn_local_address();
  return opened;
}

std::expected<UdpSocket, int> UdpSocket::connected_to(const Endpoint& endpoint) {
  UdpSocket opened(endpoint.storage.ss_family, limits::client_socket_bytes);
  if (!opened.descriptor_ || connect(opened.descriptor_.number(), endpoint.data(), endpoint.size) != 0) {
    return std::unexpected(errno);
  }
  opened.connected_ = true;
  opened.learn_local_address();
  return opened;
}

std::size_t UdpSocket::packet_capacity() const {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  getsockopt(descriptor_.number(), SOL_SOCKET, SO_RCVBUF, &bytes, &size);
  return static_cast<std::size_t>(bytes) / charge_per_packet;
}

void UdpSocket::set(int level, int option, int value) const {
  setsockopt(descriptor_.number(), level, option, &value, sizeof value);
}

void UdpSocket::learn_local_address() {
  const Endpoint endpoint = local_endpoint(descriptor_);
  local_ = Address::of(endpoint.data(), endpoint.size);
}

}  // namespace tickline::io::quic
