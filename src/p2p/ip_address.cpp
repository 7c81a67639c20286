#include "p2p/ip_address.hpp"

#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/bytes.hpp"
#include "rollback/errors.hpp"

namespace tickline::rollback {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

}  // namespace

Address from_socket_address(const SocketAddress& address) {
  Address result{};
  if (address.any.sa_family == AF_INET) {
    std::ranges::copy(ipv4_prefix, result.begin());
    std::memcpy(&result[ipv4_prefix.size()], &address.v4.sin_addr, sizeof address.v4.sin_addr);
    return with_port(result, ntohs(address.v4.sin_port));
  }
  std::memcpy(result.data(), &address.v6.sin6_addr, sizeof address.v6.sin6_addr);
  std::memcpy(&result[interface_at], &address.v6.sin6_scope_id, sizeof address.v6.sin6_scope_id);
  return with_port(result, ntohs(address.v6.sin6_port));
}

SocketAddress to_socket_address(const Address& address, int family) {
  SocketAddress result{};
  if (family == AF_INET) {
    result.v4.sin_family = AF_INET;
    result.v4.sin_port = htons(port_of(address));
    std::memcpy(&result.v4.sin_addr, &address[ipv4_prefix.size()], sizeof result.v4.sin_addr);
  } else {
    result.v6.sin6_family = AF_INET6;
    result.v6.sin6_port = htons(port_of(address));
    std::memcpy(&result.v6.sin6_addr, address.data(), sizeof result.v6.sin6_addr);
    std::memcpy(&result.v6.sin6_scope_id, &address[interface_at], sizeof result.v6.sin6_scope_id);
  }
  return result;
}

socklen_t socket_address_size(int family) { return family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6); }

std::optional<std::uint16_t> parse_port(std::string_view text) {
  const std::string digits(trimmed(text));
  std::uint16_t port = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, port);
  if (error != std::errc{} || end != last) return std::nullopt;
  return port;
}

Result<std::vector<Address>> look_up(std::string_view text) {
  text = trimmed(text);
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto port = colon == std::string_view::npos ? std::nullopt : parse_port(text.substr(colon + 1));
  if (!port || host.empty() || host.contains('\0') || (!bracketed && host.contains(':'))) {
    return invalid(quoted_text(text) + " is not an address; write a host and a port up to 65535, as in " +
                   "example.com:7000, 192.0.2.1:7000 or [2001:db8::1]:7000");
  }

  const addrinfo hints{.ai_flags = bracketed ? AI_NUMERICHOST : 0, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(std::string(host).c_str(), nullptr, &hints, &found); error != 0) {
    return failure(ErrorKind::socket_failure, "can't find the host " + quoted_text(host) + ": " + gai_strerror(error) +
                                                  "; check its spelling and the network");
  }
  std::vector<Address> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    SocketAddress address{};
    std::memcpy(&address, entry->ai_addr, std::min<std::size_t>(entry->ai_addrlen, sizeof address));
    addresses.push_back(with_port(from_socket_address(address), *port));
  }
  freeaddrinfo(found);
  return addresses;
}

std::optional<Address> source_toward(const Address& to) {
  const int family = is_ipv4(to) ? AF_INET : AF_INET6;
  const int descriptor = socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return std::nullopt;
  SocketAddress address = to_socket_address(to, family);
  socklen_t size = socket_address_size(family);
  const bool routed = connect(descriptor, &address.any, size) == 0 && getsockname(descriptor, &address.any, &size) == 0;
  close(descriptor);
  if (!routed) return std::nullopt;
  return with_port(from_socket_address(address), 0);
}

}  // namespace tickline::rollback
