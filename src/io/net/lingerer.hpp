#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/time.hpp"
#include "io/net/limits.hpp"
#include "io/net/socket.hpp"

namespace tickline::io {

/// Sees closing sockets out. Closing one that has unread input resets it, and the peer may then lose our last bytes. So
/// each is flushed, half closed, and drained until the peer closes too or `limits::linger` has passed.
class Lingerer {
 public:
  Lingerer() = default;
  Lingerer(const Lingerer&) = delete;
  Lingerer& operator=(const Lingerer&) = delete;
  /// Gives each socket a last try.
  ~Lingerer();

  void add(Socket socket);
  void poll(TimePoint now);
  bool empty() const { return entries_.empty(); }

  /// For shutting down, when every connection closes at once and the caller sets the time.
  void lift_limits() { limited_ = false; }

 private:
  struct Entry {
    Socket socket;
    bool half_closed = false;
    /// Set by the first poll, since `add` isn't told the time.
    std::optional<TimePoint> deadline;
  };

  /// True when the socket is finished with.
  static bool advance(Entry& entry);

  std::vector<Entry> entries_;
  bool limited_ = true;
};

}  // namespace tickline::io
