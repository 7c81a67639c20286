#pragma once

#include <memory>
#include <tickline/random.hpp>
#include <tickline/rollback/transport.hpp>
#include <vector>

namespace tickline::bench {

/// In-memory links between numbered peers, with a delay in whole frames. Unlike the simulator's network they allocate
/// nothing and cost next to nothing, so that both can be measured.
class Links {
 public:
  static constexpr int delay_frames = 6;
  static constexpr Fixed loss = 0.05;

  Links(int peers, std::uint64_t seed);

  /// A peer's address is its number as text. The links outlive the result.
  std::shared_ptr<rollback::Transport> open(int peer);
  void next_frame() { ++frame_; }

  /// Sent by all peers, with 28 bytes of IP and UDP header for each packet.
  std::uint64_t bytes = 0;
  std::uint64_t packets = 0;

 private:
  class Endpoint;
  struct InFlight {
    std::int64_t due = 0;
    std::uint8_t from = 0;
    std::size_t size = 0;
    std::array<std::uint8_t, rollback::max_packet_bytes> bytes{};
  };
  struct Inbox {
    std::array<InFlight, 256> ring;
    std::size_t written = 0;
    std::size_t read = 0;
  };

  Random random_;
  std::int64_t frame_ = 0;
  std::vector<Inbox> inboxes_;
};

}  // namespace tickline::bench
