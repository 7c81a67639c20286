#pragma once

#include <netinet/in.h>

#include <tickline/rollback/transport.hpp>
#include <vector>

// Here an `Address` is 16 bytes of IPv6 address, with IPv4 as ::ffff:a.b.c.d, then the port, high byte first, and then
// the interface of a link-local address.

namespace tickline::rollback {

union SocketAddress {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

bool is_ipv4(const Address& address);
/// It stands for every interface.
bool is_wildcard(const Address& address);
std::uint16_t port_of(const Address& address);
Address with_port(Address address, std::uint16_t port);

Address from_socket_address(const SocketAddress& address);
/// For a socket of that family. An IPv4 socket takes IPv4 addresses only.
SocketAddress to_socket_address(const Address& address, int family);
socklen_t socket_address_size(int family);

/// Nothing unless the text is a number from 0 to 65535.
std::optional<std::uint16_t> parse_port(std::string_view text);
/// Every address of `host:port`, at least one. It may block.
Result<std::vector<Address>> look_up(std::string_view text);
/// The address, with port 0, that this machine would send from. Nothing if it has no route. No packet is sent.
std::optional<Address> source_toward(const Address& to);

}  // namespace tickline::rollback
