#pragma once

#include <tickline/rollback/game_session.hpp>

#include "rollback/game_runner.hpp"
#include "sim/p2p.hpp"
#include "sim/peer_network.hpp"

namespace tickline {

/// One player's machine in a simulated match. It remembers what its recent frames ran with.
class SimulatedPeer : public detail::AnyP2PGame {
 public:
  /// `run` and `network` outlive the result.
  static rollback::Result<std::unique_ptr<SimulatedPeer>> create(const P2PRun& run, int player, PeerNetwork& network);
  SimulatedPeer(AnyP2PGame&& started, const P2PRun& run, int player);
  SimulatedPeer(const SimulatedPeer&) = delete;
  SimulatedPeer& operator=(const SimulatedPeer&) = delete;

  /// Does what a game's loop would do by now.
  rollback::Result<> update(TimePoint now);
  /// Runs on `plain` a frame that ran here lately. Its recorder may be null.
  void repeat(rollback::FrameNumber frame, rollback::GameRunner& plain, rollback::MatchRecorder* recorder);

  std::uint64_t stalled_frames() const { return stalled_frames_; }
  Duration longest_stall() const { return longest_stall_; }
  std::uint64_t resimulated_frames() const { return resimulated_frames_; }

 private:
  struct RanWith {
    std::vector<rollback::InputStatus> statuses;
    Buffer bytes;
  };
  /// Well over the widest prediction window.
  static constexpr std::size_t kept_frames = 256;

  void note_step(const rollback::StepRequest& step);

  int player_;
  Steering steering_;
  std::vector<RanWith> recent_{kept_frames};
  rollback::FrameNumber steered_frame_ = -1;
  rollback::FrameNumber stalled_frame_ = -1;
  TimePoint stalled_since_;
  Duration longest_stall_{};
  std::uint64_t stalled_frames_ = 0;
  std::uint64_t resimulated_frames_ = 0;
};

}  // namespace tickline
