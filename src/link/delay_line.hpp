#pragma once

#include <map>
#include <optional>
#include <tickline/random.hpp>

#include "link/transport.hpp"

namespace tickline {

/// One direction of a bad network.
struct Impairments {
  Duration delay{};
  /// Each packet is up to this much later still, so unreliable ones overtake each other.
  Duration jitter{};
  double loss = 0;
  double duplication = 0;
};

/// Holds packets back, loses and repeats them, by a seed. A lost reliable packet comes a round trip late.
class DelayLine {
 public:
  explicit DelayLine(std::uint64_t seed) : random_(seed) {}

  void set(Impairments impairments) { impairments_ = impairments; }
  /// A packet pushed now would be due at once, so the caller may as well deliver it.
  bool transparent() const;

  void push(Lane lane, Bytes packet, TimePoint now);
  std::optional<Buffer> poll(TimePoint now);
  TimePoint next_deadline() const { return waiting_.empty() ? TimePoint::max() : waiting_.begin()->first; }
  bool empty() const { return waiting_.empty(); }
  void clear();

 private:
  double uniform() { return static_cast<double>(random_.next() >> 11) * 0x1p-53; }
  Duration travel_time();

  Random random_;
  Impairments impairments_;
  std::multimap<TimePoint, Buffer> waiting_;
  TimePoint last_reliable_;
};

}  // namespace tickline
