#include "io/net/endpoint.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <memory>

#include "io/http/url.hpp"

namespace tickline::io {
namespace {

template <class Address>
Address read_as(const sockaddr_storage& storage) {
  Address address{};
  std::memcpy(&address, &storage, sizeof address);
  return address;
}

std::unexpected<Error> listen_error(const std::string& host, std::uint16_t port, int error) {
  const std::string start = "can't listen on " + host_and_port(host, port);
  switch (error) {
    case EADDRINUSE:
      return fail(
          "port_in_use",
          fmt::format("{}: port {} is already in use; stop the other program, or choose another port", start, port));
    case EACCES:
      return fail("privileged_port", start + ": permission denied; ports below 1024 need root, so choose a higher one");
    case EADDRNOTAVAIL:
    case EAFNOSUPPORT:
      return fail("bad_address",
                  start + ": this machine has no such address; use 127.0.0.1, or 0.0.0.0 for every interface");
    default:
      return fail("listen_failed", fmt::format("{}: {}", start, system_message(error)));
  }
}

}  // namespace

IpAddress Endpoint::address() const {
  if (storage.ss_family == AF_INET) {
    return IpAddress::from_v4(std::bit_cast<std::array<std::uint8_t, 4>>(read_as<sockaddr_in>(storage).sin_addr));
  }
  return {std::bit_cast<std::array<std::uint8_t, 16>>(read_as<sockaddr_in6>(storage).sin6_addr)};
}

std::uint16_t Endpoint::port() const {
  return ntohs(storage.ss_family == AF_INET ? read_as<sockaddr_in>(storage).sin_port
                                            : read_as<sockaddr_in6>(storage).sin6_port);
}

Result<std::vector<Endpoint>> resolve(const std::string& host, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first); error != 0) {
    const std::string why = error == EAI_SYSTEM ? system_message(errno) : gai_strerror(error);
    return fail("bad_address", fmt::format("can't find the host {}: {}", quoted_text(host), why));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list(first, freeaddrinfo);
  std::vector<Endpoint> endpoints;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    Endpoint& endpoint = endpoints.emplace_back();
    endpoint.size = entry->ai_addrlen;
    std::memcpy(&endpoint.storage, entry->ai_addr, entry->ai_addrlen);
  }
  return endpoints;
}

Descriptor open_socket(const Endpoint& endpoint) {
  Descriptor opened(socket(endpoint.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  // Where BBR is the default, it would pace a game's small packets with timers and work on every acknowledgement.
  // Accepted sockets inherit the choice. Reno is the one that any user may pick.
  for (const std::string_view name : {"cubic", "reno"}) {
    const auto size = static_cast<socklen_t>(name.size());
    if (!opened || setsockopt(opened.number(), IPPROTO_TCP, TCP_CONGESTION, name.begin(), size) == 0) break;
  }
  return opened;
}

Result<Descriptor> listen_on(const std::string& host, std::uint16_t port) {
  const auto endpoints = resolve(host, port);
  if (!endpoints) return std::unexpected(endpoints.error());
  // For a name with both kinds of address, such as localhost, IPv4 is the one that every client tries.
  const auto v4 = std::ranges::find_if(*endpoints, [](const Endpoint& each) { return each.address().is_v4(); });
  const Endpoint& endpoint = v4 != endpoints->end() ? *v4 : endpoints->front();

  Descriptor listener = open_socket(endpoint);
  if (!listener) return listen_error(host, port, errno);
  const int on = 1;
  const int off = 0;
  setsockopt(listener.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (endpoint.storage.ss_family == AF_INET6)
    setsockopt(listener.number(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  if (bind(listener.number(), endpoint.data(), endpoint.size) != 0 || listen(listener.number(), SOMAXCONN) != 0) {
    return listen_error(host, port, errno);
  }
  return listener;
}

Endpoint local_endpoint(const Descriptor& socket) {
  Endpoint endpoint;
  getsockname(socket.number(), endpoint.data(), &endpoint.size);
  return endpoint;
}

}  // namespace tickline::io
