#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/http/url.hpp"
#include "io/net/host_lookup.hpp"
#include "io/net/lingerer.hpp"
#include "io/net/socket.hpp"

namespace tickline::io {

/// A connection that a reactor drives. Its tag in the poller is a pointer to this base.
class ReactorMember : public std::enable_shared_from_this<ReactorMember> {
 public:
  virtual ~ReactorMember() = default;
  // Only these two call a client's handlers.
  virtual void handle_events(std::uint32_t events, TimePoint now) = 0;
  /// Does what no socket event announces. False once there is nothing more of that kind.
  virtual bool attend(TimePoint now) = 0;
};

/// What the clients of one `ClientLoop` share.
class ClientReactor {
 public:
  ClientReactor();

  void poll();
  void run_until(TimePoint deadline);

  /// Has `ReactorMember::attend` called at each poll until it returns false.
  void attend_to(const std::shared_ptr<ReactorMember>& connection);
  /// Has it called once, at that time, and keeps the connection alive until then.
  void attend_at(TimePoint time, std::shared_ptr<ReactorMember> connection);

  /// Clients that look for one server at the same time share one lookup.
  std::shared_ptr<const HostLookup> look_up(const Url& url);

  Poller& poller() { return poller_; }
  Lingerer& lingerer() { return lingerer_; }
  std::span<std::uint8_t> read_space() { return read_space_; }

 private:
  struct Ready {
    /// Owned, because a handler may destroy any client.
    std::shared_ptr<ReactorMember> connection;
    std::uint32_t events = 0;
  };

  Poller poller_;
  Lingerer lingerer_;
  std::vector<std::weak_ptr<ReactorMember>> attended_;
  std::multimap<TimePoint, std::shared_ptr<ReactorMember>> timers_;
  std::unordered_map<std::string, std::weak_ptr<const HostLookup>> lookups_;
  std::vector<epoll_event> events_;
  std::vector<Ready> ready_;
  Buffer read_space_;
};

}  // namespace tickline::io
