#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <tickline/rollback/transport.hpp>

#include "link/delay_line.hpp"
#include "sim/conditions.hpp"

namespace tickline {

/// A seeded datagram network between numbered machines, in virtual time. A machine's address is its number as text.
/// Corruption here flips a bit, and the packet still arrives.
class PeerNetwork {
 public:
  /// One direction between two machines.
  struct Path {
    PathConditions conditions;
    /// What is sent now is lost.
    bool cut = false;
    /// Sent, with 28 bytes of IP and UDP header for each packet.
    std::uint64_t wire_bytes = 0;
    std::uint64_t packets = 0;
  };

  /// What a machine that does not read can hold, like a socket's buffer. The rest is lost.
  static constexpr std::size_t max_unread_packets = 256;

  PeerNetwork(int machines, const PathConditions& conditions, std::uint64_t seed);
  PeerNetwork(const PeerNetwork&) = delete;
  PeerNetwork& operator=(const PeerNetwork&) = delete;

  /// For a new process on that machine, which finds nothing waiting. The network outlives it.
  std::shared_ptr<rollback::Transport> open(int machine);
  Path& path(int from, int to) {
    return paths_[static_cast<std::size_t>(from) * inboxes_.size() + static_cast<std::size_t>(to)];
  }
  /// Both ways, to and from everyone.
  void isolate(int machine, bool cut);
  /// Delivers a packet at once, as someone on the path could.
  void inject(int from, int to, Bytes packet);

  TimePoint now() const { return now_; }
  void advance(Duration duration);

  /// Sees each packet as it is sent.
  std::function<void(int from, int to, Bytes packet)> watch;

 private:
  class Endpoint;
  struct Inbox {
    DelayLine line;
    /// Each starts with the sender's number.
    std::deque<Buffer> unread;
  };

  void send(int from, int to, Bytes packet);

  Random random_;
  TimePoint now_{1h};
  std::vector<Inbox> inboxes_;
  std::vector<Path> paths_;
};

}  // namespace tickline
