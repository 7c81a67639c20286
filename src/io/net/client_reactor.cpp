#include "io/net/client_reactor.hpp"

#include <algorithm>
#include <utility>

#include "io/net/limits.hpp"

namespace tickline::io {
namespace {

using Clock = std::chrono::steady_clock;

/// Lookups, timeouts and closing sockets make no event, so they are checked this often.
constexpr Duration attention_interval = 2ms;

}  // namespace

ClientReactor::ClientReactor() : events_(16), read_space_(limits::client_read_bytes + limits::cipher_record_bytes) {}

void ClientReactor::poll() {
  const TimePoint now = Clock::now();
  ready_.clear();
  for (const epoll_event& event : poller_.ready(events_)) {
    ready_.push_back({static_cast<ReactorMember*>(event.data.ptr)->shared_from_this(), event.events});
  }
  if (ready_.size() == events_.size()) events_.resize(2 * events_.size());
  for (const Ready& ready : ready_) ready.connection->handle_events(ready.events, now);
  ready_.clear();

  // Backwards, because a handler may add to the list.
  for (std::size_t i = attended_.size(); i-- > 0;) {
    const auto connection = attended_[i].lock();
    if (!connection || !connection->attend(now)) attended_.erase(attended_.begin() + static_cast<std::ptrdiff_t>(i));
  }
  for (std::size_t turns = timers_.size(); turns > 0 && timers_.begin()->first <= now; --turns) {
    timers_.extract(timers_.begin()).mapped()->attend(now);
  }
  lingerer_.poll(now);
}

void ClientReactor::run_until(TimePoint deadline) {
  for (poll(); Clock::now() < deadline; poll()) {
    const bool quiet = attended_.empty() && lingerer_.empty();
    const TimePoint next = timers_.empty() ? deadline : std::min(deadline, timers_.begin()->first);
    if (!poller_.wait_until(quiet ? next : std::min(next, Clock::now() + attention_interval))) return;
  }
}

void ClientReactor::attend_to(const std::shared_ptr<ReactorMember>& connection) { attended_.emplace_back(connection); }

void ClientReactor::attend_at(TimePoint time, std::shared_ptr<ReactorMember> connection) {
  timers_.emplace(time, std::move(connection));
}

std::shared_ptr<const HostLookup> ClientReactor::look_up(const Url& url) {
  std::erase_if(lookups_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const HostLookup>& shared = lookups_[host_and_port(url.host, url.port)];
  auto lookup = shared.lock();
  if (!lookup || lookup->result() != nullptr) lookup = HostLookup::start(url.host, url.port);
  shared = lookup;
  return lookup;
}

}  // namespace tickline::io
