#pragma once

#include "session/desync.hpp"
#include "session/local_player.hpp"
#include "session/membership.hpp"
#include "session/spectator_host.hpp"
#include "session/time_sync.hpp"

namespace tickline::rollback {

/// A whole `P2PSession` but for its transport, cryptography and clock. The game's side is in p2p_core.cpp, and the
/// network's in p2p_receive.cpp and p2p_send.cpp.
class P2PCore {
 public:
  /// The config has a transport.
  static Result<P2PSession> create(P2PConfig config, std::shared_ptr<PeerCrypto> crypto);
  P2PCore(P2PConfig config, Lineup lineup, std::shared_ptr<PeerCrypto> crypto, Phase phase);
  P2PCore(const P2PCore&) = delete;
  P2PCore& operator=(const P2PCore&) = delete;
  ~P2PCore();

  Result<> poll(TimePoint now);
  const Membership& membership() const { return membership_; }
  /// A core that has forgotten the match. This one must then go.
  std::unique_ptr<P2PCore> restart(Phase phase);

  Result<bool> add_local_input(int handle, Bytes input);
  Result<std::span<const Request>> advance(TimePoint now);
  Result<> set_input_delay(int handle, int frames);
  Result<int> input_delay(int handle) const;
  Result<> drop(int handle);

  State state() const { return state_; }
  Engine& engine() { return engine_; }
  EventQueue& events() { return events_; }
  const Pacer& pacer() const { return pacer_; }
  double frames_ahead() const;
  Result<NetworkStats> stats(int handle) const;

 private:
  static constexpr int sparse_interval = 8;
  /// How many frames a machine that has rejoined runs at once to catch up.
  static constexpr int catch_up_speed = 4;

  /// What starts afresh with each of another machine's stays in the match.
  struct Exchange {
    FrameNumber since = 0;
    /// By our player: the first frame that it has not acknowledged, and the first that was never sent.
    std::array<FrameNumber, max_players> acked{};
    std::array<FrameNumber, max_players> unsent{};
    /// The last burst had no room for all of them.
    bool backed_up = false;
    /// Its frame, as of its newest packet.
    FrameNumber frame = 0;
    LeadMeter lead;
    DesyncWatch desync;
    int rollback_depth = 0;
    std::int64_t rollbacks = 0;
    bool needs_snapshot = false;
    bool leave_announced = false;
  };
  /// What starts afresh with new keys.
  struct ReportFlow {
    std::uint64_t acked_version = 0;
    std::uint64_t heard_version = 0;
    bool ack_due = false;
  };
  struct Peer {
    int number = 0;
    Link link;
    Exchange exchange;
    ReportFlow reports;
    Announcer announcer;
  };

  // p2p_core.cpp
  Result<std::size_t> find_local(int handle) const;
  Result<> check_handle(int handle) const;
  std::uint16_t take_mark(FrameNumber marked_frame);
  int steps_to_run() const;
  void take_final_states();
  void adapt_delays();
  void recommend_wait();
  void announce(TimePoint now);
  void announce_peer(Peer& peer, TimePoint now);
  Peer* find_peer(int number);
  /// It is a member whose inputs count by now.
  bool plays(const Peer& peer) const;

  // p2p_receive.cpp
  void handle_packet(const Address& from, std::span<std::uint8_t> packet, TimePoint now);
  void handle_hello(const Hello& hello, Bytes packet, const Address& from, TimePoint now);
  void read_item(Peer& peer, Item item, BitReader& in, FrameNumber frame, TimePoint now);
  void read_inputs(const Peer& peer, BitReader& in, FrameNumber frame);
  void read_report(Peer& peer, BitReader& in, TimePoint now);
  void handle_bulk(Peer& peer, Bytes message, TimePoint now);
  void take_snapshot(const Peer& sender, Bytes message, TimePoint now);
  void follow_membership();

  // p2p_send.cpp
  void send_what_is_due(TimePoint now);
  void send_burst(Peer& peer, TimePoint now);
  void add_inputs(Peer& peer);
  void offer_snapshot(const SavedState& final_state);

  P2PConfig config_;
  Lineup lineup_;
  std::shared_ptr<PeerCrypto> crypto_;
  Port port_;
  HelloCheck check_;
  EventQueue events_;
  MatchInputs inputs_;
  Membership membership_;
  Engine engine_;
  StateHistory history_;
  Pacer pacer_;
  SpectatorHost spectators_;
  std::vector<LocalPlayer> locals_;
  std::vector<Peer> peers_;

  State state_ = State::initializing;
  TimePoint polled_at_;
  TimePoint advanced_at_;
  /// The report as of its latest version.
  Report published_;
  std::uint64_t report_version_ = 1;
  bool has_new_input_ = false;
  bool stranded_ = false;
  FrameNumber next_recommendation_ = 0;
  /// Of the last final state.
  std::size_t state_bytes_ = 0;
  /// For reading inputs that are not wanted.
  InputStream discarded_;
};

}  // namespace tickline::rollback
