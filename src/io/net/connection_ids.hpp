#pragma once

#include <cstdint>
#include <utility>

#include "link/transport.hpp"

namespace tickline::io {

/// Numbers a server's connections in the order in which they open, over both its sockets.
class ConnectionIds {
 public:
  ConnectionId next_web_socket() { return ConnectionId{++count_ << 1}; }
  ConnectionId next_quic() { return ConnectionId{++count_ << 1 | 1}; }
  static bool is_quic(ConnectionId id) { return (std::to_underlying(id) & 1) != 0; }

 private:
  std::uint64_t count_ = 0;
};

}  // namespace tickline::io
