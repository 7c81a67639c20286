#pragma once

#include <tickline/rollback/transport.hpp>

// Over IP, an `Address` is 16 bytes of IPv6 address, with IPv4 as ::ffff:a.b.c.d, then the port, high byte first, and
// then the interface of a link-local address.

namespace tickline::rollback {

inline constexpr std::array<std::uint8_t, 12> ipv4_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
inline constexpr std::size_t port_at = 16;
inline constexpr std::size_t interface_at = 18;

bool is_ipv4(const Address& address);
/// It stands for every interface.
bool is_wildcard(const Address& address);
bool is_loopback(const Address& address);
/// In a range for homes, offices and carriers' NATs.
bool is_private(const Address& address);
std::uint16_t port_of(const Address& address);
Address with_port(Address address, std::uint16_t port);
/// What one subscriber has: an IPv4 address or an IPv6 /64, with no port.
Address site_of(const Address& address);

}  // namespace tickline::rollback
