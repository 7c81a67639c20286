#pragma once

#include <deque>

#include "link/delay_line.hpp"
#include "sim/conditions.hpp"

namespace tickline {

/// One direction of a simulated connection.
class Pipe {
 public:
  enum class Signal : std::uint8_t { open, packet, close };
  struct Delivery {
    Signal signal = Signal::packet;
    Buffer packet;
  };

  /// Larger unreliable packets are lost, as on a real path.
  static constexpr std::size_t max_datagram_bytes = 1000;

  Pipe(const PathConditions& path, std::uint64_t seed) : line_(seed) { set_path(path); }

  void set_path(const PathConditions& path);
  void send(Lane lane, Bytes packet, TimePoint now);
  void signal(Signal signal, TimePoint now) { push(Lane::reliable, signal, {}, now); }

  /// Moves what is due to the receiver's queue. While `cut`, datagrams are lost and reliable packets wait.
  void advance(TimePoint now, bool cut);
  std::optional<Delivery> receive();
  /// What the receiver has not read, beyond what the sockets on the way would hold.
  std::size_t backed_up_bytes() const { return unread_bytes_ > socket_bytes ? unread_bytes_ - socket_bytes : 0; }

 private:
  static constexpr std::size_t socket_bytes = 64UL * 1024;

  void push(Lane lane, Signal signal, Bytes packet, TimePoint now);

  DelayLine line_;
  bool stream_ = false;
  bool cut_ = false;
  std::deque<Delivery> unread_;
  std::size_t unread_bytes_ = 0;
};

}  // namespace tickline
