#pragma once

#include "session/hello_check.hpp"
#include "session/lineup.hpp"
#include "session/link.hpp"
#include "session/match_inputs.hpp"

namespace tickline::rollback {

/// Passes confirmed frames on to spectators. It only reads the match, so no spectator can hold it up.
class SpectatorHost {
 public:
  /// How far a spectator may fall behind before it needs a snapshot.
  static constexpr std::size_t logged_frames = 8192;

  /// The references outlive it.
  SpectatorHost(const P2PConfig& config, const Lineup& lineup, Port& port, const MatchInputs& inputs,
                EventQueue& events);

  void handle_hello(const Hello& hello, Bytes packet, const Address& from, TimePoint now);
  void handle_packet(std::span<std::uint8_t> packet, const Address& from, TimePoint now);
  /// Sends it to those who need one.
  void offer_snapshot(const SavedState& final_state);
  void update(TimePoint now);
  void say_goodbye(TimePoint now);
  /// With no goodbye, so that they call again.
  void forget() { std::ranges::fill(viewers_, nullptr); }

  /// `place` counts the spectators from 0.
  Result<> drop(std::size_t place, TimePoint now);
  Result<NetworkStats> stats(std::size_t place) const;

 private:
  struct Viewer {
    Link link;
    TimePoint called_at;
    Announcer announcer;
    /// By player. Empty until it has said.
    std::vector<FrameNumber> acked;
    /// What it holds may be of another course of the match.
    bool needs_snapshot = false;
    /// The frame of a snapshot that is on its way.
    std::optional<FrameNumber> awaited;
    /// It timed out, left or was dropped. Only in the first case may the same link come back.
    bool gone = false;
    bool left = false;
    /// Its link is kept, so that it can't simply call again.
    bool dropped = false;
  };

  std::optional<std::size_t> place_of(const Address& address) const;
  std::optional<std::size_t> free_place(const Address& address, TimePoint now) const;
  void read_item(std::size_t place, Item item, BitReader& in, FrameNumber frame, std::vector<FrameNumber>& acks);
  void handle_acks(Viewer& viewer, const std::vector<FrameNumber>& acks) const;
  bool can_follow_log(const Viewer& viewer) const;
  /// It needs a snapshot, and none is on its way.
  bool waits_for_state(const Viewer& viewer) const;
  void announce(std::size_t place, TimePoint now);
  void send(Viewer& viewer, TimePoint now);
  void tell(std::size_t place, Event event) const;
  void send_away(std::size_t place, TimePoint now);
  void mark_gone(std::size_t place);

  const P2PConfig* config_;
  const Lineup* lineup_;
  Port* port_;
  const MatchInputs* inputs_;
  EventQueue* events_;
  HelloCheck check_;
  std::vector<std::unique_ptr<Viewer>> viewers_;
  TokenBucket chunk_budget_;
  std::vector<FrameNumber> acks_;
  /// Whether the game's states can be sent, as of the last.
  bool has_snapshots_ = true;
};

}  // namespace tickline::rollback
