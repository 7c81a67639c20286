#pragma once

#include "links.hpp"
#include "peers.hpp"

namespace tickline::bench {

/// Each is for one peer: the mean of all.
struct Figures {
  double bytes_per_second = 0;
  double packets_per_second = 0;
  double allocations_per_frame = 0;
  double cpu_microseconds_per_frame = 0;
  /// The share of frames in which the game did not go on.
  double stalled = 0;
  double rollbacks_per_second = 0;
};

/// Peers at 60 Hz in virtual time, on `Links`, with inputs that change about every 8 frames. All else is as by default:
/// libsodium's cipher, desync detection, a window of 8 frames and no input delay.
class Workload {
 public:
  static constexpr int frame_rate = 60;
  using MakePeer = std::unique_ptr<Peer> (*)(rollback::P2PConfig, int handle);

  /// Plays a minute, so that what follows is steady.
  Workload(MakePeer make_peer, int peers, std::uint64_t seed);

  /// Throws if the peers desync or part.
  Figures run(int frames);

 private:
  struct Machine {
    std::unique_ptr<Peer> peer;
    std::uint64_t buttons = 0;
  };
  struct Totals {
    std::int64_t frames = 0;
    std::int64_t rollbacks = 0;
  };

  void run_frame();
  Totals totals();

  Links links_;
  Random random_;
  rollback::Clock::time_point now_{std::chrono::hours(1)};
  std::vector<Machine> machines_;
};

}  // namespace tickline::bench
