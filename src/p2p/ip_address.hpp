#pragma once

#include <netinet/in.h>

#include <vector>

#include "meeting/ip.hpp"

namespace tickline::rollback {

union SocketAddress {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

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
