#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <tickline/error.hpp>
#include <vector>

#include "io/http/client_address.hpp"
#include "io/net/socket.hpp"

namespace tickline::io {

/// An IP address and a port, as the system takes them.
struct Endpoint {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* data() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* data() const { return reinterpret_cast<const sockaddr*>(&storage); }
  IpAddress address() const;
  std::uint16_t port() const;
};

/// At least one endpoint. Blocks, unless the host is an address already.
Result<std::vector<Endpoint>> resolve(const std::string& host, std::uint16_t port);

/// A non-blocking TCP socket of the endpoint's family. Invalid on failure, with `errno` set.
Descriptor open_socket(const Endpoint& endpoint);

/// A listening socket, or an error that says what to do.
Result<Descriptor> listen_on(const std::string& host, std::uint16_t port);

Endpoint local_endpoint(const Descriptor& socket);

}  // namespace tickline::io
