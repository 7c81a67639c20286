#pragma once

#include <tickline/rollback/p2p_session.hpp>

namespace tickline::bench {

/// One machine of the workload. It throws on any error but a stall.
class Peer {
 public:
  virtual ~Peer() = default;
  /// One frame's work, with controls that follow from `buttons`.
  virtual void run_frame(std::uint64_t buttons, rollback::Clock::time_point now) = 0;
  virtual rollback::P2PSession& session() = 0;
};

/// The low-level API, with a 2-byte input and a game that costs next to nothing.
std::unique_ptr<Peer> make_plain_peer(rollback::P2PConfig config, int handle);
/// `P2PGame<Arena>`.
std::unique_ptr<Peer> make_arena_peer(rollback::P2PConfig config, int handle);

}  // namespace tickline::bench
