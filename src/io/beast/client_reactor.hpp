#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/beast/host_lookup.hpp"
#include "io/beast/lingerer.hpp"
#include "io/beast/socket.hpp"
#include "io/http/url.hpp"

namespace tickline::io {

class ClientConnection;

/// What the clients of one `ClientLoop` share.
class ClientReactor {
 public:
  ClientReactor();

  void poll();
  void run_until(TimePoint deadline);

  /// Has `ClientConnection::attend` called at each poll until it returns false.
  void attend_to(const std::shared_ptr<ClientConnection>& connection);

  /// Clients that look for one server at the same time share one lookup.
  std::shared_ptr<const HostLookup> look_up(const Url& url);

  Poller& poller() { return poller_; }
  Lingerer& lingerer() { return lingerer_; }
  std::span<std::uint8_t> read_space() { return read_space_; }

 private:
  struct Ready {
    /// Owned, because a handler may destroy any client.
    std::shared_ptr<ClientConnection> connection;
    std::uint32_t events = 0;
  };

  Poller poller_;
  Lingerer lingerer_;
  std::vector<std::weak_ptr<ClientConnection>> attended_;
  std::unordered_map<std::string, std::weak_ptr<const HostLookup>> lookups_;
  std::vector<epoll_event> events_;
  std::vector<Ready> ready_;
  Buffer read_space_;
};

}  // namespace tickline::io
