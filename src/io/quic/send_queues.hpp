#pragma once

#include <array>
#include <list>
#include <vector>

#include "base/bytes.hpp"
#include "base/time.hpp"

namespace tickline::io::quic {

/// A stream's bytes until they are acknowledged. They never move, since ngtcp2 resends from where they are.
class StreamQueue {
 public:
  void append(Bytes bytes);
  /// The first of the unsent bytes: as many as lie together.
  Bytes next_unsent() const;
  void mark_sent(std::size_t count);
  void acknowledge(std::size_t count);

  std::size_t unsent_bytes() const { return unsent_bytes_; }
  std::size_t bytes_in_flight() const { return bytes_in_flight_; }

 private:
  static constexpr std::size_t chunk_bytes = 2048;
  using Chunks = std::list<std::array<std::uint8_t, chunk_bytes>>;

  // A chunk moves from one list to the next once all of it has been sent, and then acknowledged.
  Chunks sending_;
  Chunks sent_;
  Chunks spare_;
  std::size_t unsent_bytes_ = 0;
  std::size_t bytes_in_flight_ = 0;
  std::size_t send_offset_ = 0;
  std::size_t acknowledged_offset_ = 0;
};

/// Datagrams that wait for the next write. The oldest give way when it is full.
class DatagramQueue {
 public:
  void push(Bytes prefix, Bytes packet, TimePoint now);
  void pop();
  void drop_stale(TimePoint now);

  bool empty() const { return bytes_.empty(); }
  Bytes front() const;
  /// When the first one goes stale.
  TimePoint expiry() const;
  std::size_t bytes() const { return bytes_.size() - first_; }

 private:
  struct Header {
    TimePoint expiry;
    std::size_t size = 0;
  };

  Header first_header() const;

  /// A header and a datagram, and so on.
  Buffer bytes_;
  std::size_t first_ = 0;
};

}  // namespace tickline::io::quic
