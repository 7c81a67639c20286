#include "meeting/ip.hpp"

#include <algorithm>

namespace tickline::rollback {

bool is_ipv4(const Address& address) { return std::equal(ipv4_prefix.begin(), ipv4_prefix.end(), address.begin()); }

bool is_wildcard(const Address& address) {
  return std::ranges::all_of(std::span(address).first(port_at).subspan(is_ipv4(address) ? ipv4_prefix.size() : 0),
                             [](std::uint8_t byte) { return byte == 0; });
}

bool is_loopback(const Address& address) {
  Address ipv6{};
  ipv6[port_at - 1] = 1;
  return is_ipv4(address) ? address[ipv4_prefix.size()] == 127 : with_port(address, 0) == ipv6;
}

bool is_private(const Address& address) {
  if (!is_ipv4(address)) return (address[0] & 0xfe) == 0xfc;
  const int first = address[ipv4_prefix.size()];
  const int second = address[ipv4_prefix.size() + 1];
  return first == 10 || (first == 172 && (second & 0xf0) == 16) || (first == 192 && second == 168) ||
         (first == 100 && (second & 0xc0) == 64);
}

std::uint16_t port_of(const Address& address) {
  return static_cast<std::uint16_t>(address[port_at] << 8 | address[port_at + 1]);
}

Address with_port(Address address, std::uint16_t port) {
  address[port_at] = static_cast<std::uint8_t>(port >> 8);
  address[port_at + 1] = static_cast<std::uint8_t>(port);
  return address;
}

Address site_of(const Address& address) {
  Address site{};
  std::copy_n(address.begin(), is_ipv4(address) ? port_at : 8, site.begin());
  return site;
}

}  // namespace tickline::rollback
