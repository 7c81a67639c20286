#include "p2p/udp_socket.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/bytes.hpp"
#include "p2p/ip_address.hpp"
#include "rollback/errors.hpp"

namespace tickline::rollback {
namespace {

/// Enough for the bursts of 15 peers and 32 spectators while the game loads a level. The system may grant less.
constexpr int buffer_bytes = 1 << 20;

/// Any other error comes from one packet, one peer, or a network that may be back in a moment.
bool is_lasting(int error) { return error == EBADF || error == ENOTSOCK || error == EFAULT; }

std::unexpected<Error> socket_error(const std::string& action, int error) {
  std::string message = "can't " + action + ": " + std::generic_category().message(error);
  if (error == EADDRINUSE) message += "; stop the program that has the port, or choose another";
  if (error == EADDRNOTAVAIL) message += "; give an address of this machine, or the port alone";
  if (error == EACCES) message += "; choose a port from 1024 up";
  return failure(ErrorKind::socket_failure, std::move(message));
}

}  // namespace

Result<std::shared_ptr<UdpTransport>> UdpTransport::open(std::string_view listen) { return UdpSocket::open(listen); }

Result<std::shared_ptr<UdpSocket>> UdpSocket::open(std::string_view listen) {
  auto opened = std::make_shared<UdpSocket>();
  int error = 0;
  if (const auto port = parse_port(listen)) {
    error = opened->bind_to(with_port({}, *port));
    if (error == EAFNOSUPPORT) error = opened->bind_to(with_port(from_socket_address({.v4 = {AF_INET}}), *port));
  } else {
    const auto addresses = look_up(listen);
    if (!addresses) return failure(addresses.error().kind, "listen: " + addresses.error().message);
    const auto ipv4 = std::ranges::find_if(*addresses, is_ipv4);
    error = opened->bind_to(ipv4 != addresses->end() ? *ipv4 : addresses->front());
  }
  if (error != 0) return socket_error("listen for UDP on " + quoted_text(listen), error);
  return opened;
}

UdpSocket::~UdpSocket() {
  if (descriptor_ >= 0) close(descriptor_);
}

int UdpSocket::bind_to(const Address& address) {
  if (descriptor_ >= 0) close(descriptor_);
  family_ = is_ipv4(address) ? AF_INET : AF_INET6;
  descriptor_ = socket(family_, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor_ < 0) return errno;
  const int off = 0;
  if (family_ == AF_INET6) setsockopt(descriptor_, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
  setsockopt(descriptor_, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
  SocketAddress local = to_socket_address(address, family_);
  socklen_t size = socket_address_size(family_);
  if (bind(descriptor_, &local.any, size) != 0 || getsockname(descriptor_, &local.any, &size) != 0) return errno;
  bound_ = from_socket_address(local);
  return 0;
}

bool UdpSocket::can_reach(const Address& address) const {
  return is_ipv4(address) == is_ipv4(bound_) || (family_ == AF_INET6 && is_wildcard(bound_));
}

Result<Address> UdpSocket::resolve(std::string_view text) {
  auto addresses = look_up(text);
  if (!addresses) return std::unexpected(addresses.error());
  if (port_of(addresses->front()) == 0 || is_wildcard(addresses->front()))
    return invalid(quoted_text(text) + " names no machine; give the other side's own address and port");
  std::erase_if(*addresses, [this](const Address& address) { return !can_reach(address); });
  if (addresses->empty()) {
    return invalid(quoted_text(text) + " can't be reached from an " + (family_ == AF_INET ? "IPv4" : "IPv6") +
                   " address; listen on a port alone, which serves both kinds");
  }
  // IPv4 comes first, so that machines that look up one name agree even if only some have IPv6.
  return std::ranges::min(*addresses, {},
                          [](const Address& address) { return std::pair(!source_toward(address), !is_ipv4(address)); });
}

Result<> UdpSocket::send(const Address& to, Bytes packet) {
  if (!can_reach(to)) return {};
  const SocketAddress address = to_socket_address(to, family_);
  if (sendto(descriptor_, packet.data(), packet.size(), 0, &address.any, socket_address_size(family_)) >= 0) return {};
  const int error = errno;
  if (is_lasting(error)) return socket_error("send over UDP", error);
  return {};
}

Result<std::optional<Packet>> UdpSocket::receive() {
  SocketAddress from{};
  socklen_t from_size = sizeof from;
  const ssize_t size = recvfrom(descriptor_, received_.data(), received_.size(), 0, &from.any, &from_size);
  if (size >= 0) return Packet{from_socket_address(from), Bytes(received_).first(static_cast<std::size_t>(size))};
  const int error = errno;
  if (is_lasting(error)) return socket_error("receive over UDP", error);
  return std::nullopt;
}

std::uint16_t UdpSocket::port() const { return port_of(bound_); }

std::optional<Address> UdpSocket::local_address_toward(const Address& remote) const {
  if (!is_wildcard(bound_)) return bound_;
  const auto source = source_toward(remote);
  if (!source) return std::nullopt;
  return with_port(*source, port());
}

}  // namespace tickline::rollback
