#pragma once

#include "session/hello_check.hpp"
#include "session/lineup.hpp"
#include "session/link.hpp"
#include "session/match_inputs.hpp"
#include "session/time_sync.hpp"

namespace tickline::rollback {

/// A whole `SpectatorSession` but for its transport, cryptography and clock.
class SpectatorCore : private InputSource {
 public:
  /// The config has a transport.
  static Result<SpectatorSession> create(SpectatorConfig config, std::shared_ptr<PeerCrypto> crypto);
  SpectatorCore(SpectatorConfig config, const Address& host, std::shared_ptr<PeerCrypto> crypto);
  SpectatorCore(const SpectatorCore&) = delete;
  SpectatorCore& operator=(const SpectatorCore&) = delete;
  ~SpectatorCore() override;

  Result<> poll(TimePoint now);
  Result<std::span<const Request>> advance(TimePoint now);

  State state() const { return state_; }
  Engine& engine() { return engine_; }
  EventQueue& events() { return events_; }
  const Pacer& pacer() const { return pacer_; }
  FrameNumber frames_behind() const { return std::max(host_end_, confirmed_end()) - engine_.frame(); }
  Result<NetworkStats> stats() const;

 private:
  FrameNumber confirmed_end() const override;
  InputStatus read(int player, FrameNumber frame, std::span<std::uint8_t> input) const override;

  void handle_packet(const Address& from, std::span<std::uint8_t> packet, TimePoint now);
  void read_item(Item item, BitReader& in, FrameNumber frame);
  void take_snapshot(Bytes message);
  void announce(TimePoint now);
  void send(TimePoint now);

  SpectatorConfig config_;
  Port port_;
  HelloCheck check_;
  Link link_;
  Engine engine_;
  std::vector<InputStream> logs_;
  Pacer pacer_;
  EventQueue events_;
  Announcer announcer_;

  State state_ = State::initializing;
  TimePoint polled_at_;
  /// Without the time for which this process was stopped.
  TimePoint answered_at_;
  FrameNumber host_end_ = 0;
  bool in_step_ = false;
  bool host_gone_ = false;
  bool sent_away_ = false;
};

}  // namespace tickline::rollback
