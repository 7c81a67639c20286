#pragma once

#include <tickline/relay_events.hpp>
#include <utility>

#include "link/client_link.hpp"
#include "relay/packets.hpp"

namespace tickline::relay {

/// Holds this client's states against the other players', and hands one over when the relay asks.
class StateWatch {
 public:
  /// `hasher` outlives it.
  StateWatch(int tick_rate, const Hasher& hasher) : rate_(tick_rate), hasher_(&hasher) {}

  /// The final state at a check tick. With a link, it is reported.
  void handle_own(TickNumber tick, Bytes state, ClientLink* link, TimePoint now);
  void handle_logged(const StateChecksum& checksum);
  void handle_wanted(TickNumber tick);
  void stop_upload() { upload_.clear(); }
  /// Sends a little of the state, so that inputs never wait long behind it.
  void upload(ClientLink& link, TimePoint now);

  std::optional<RelayEvent> poll_desync() { return std::exchange(desync_, std::nullopt); }
  /// Of one of the last few check ticks.
  std::optional<std::uint64_t> checksum_at(TickNumber tick) const;

 private:
  struct Check {
    TickNumber tick = -1;
    std::optional<std::uint64_t> own;
    std::optional<StateChecksum> logged;
  };

  std::size_t slot_of(TickNumber tick) const { return static_cast<std::size_t>(tick / rate_) % checks_.size(); }
  Check& check_at(TickNumber tick);
  void compare(const Check& check);

  int rate_;
  const Hasher* hasher_;
  std::array<Check, 128> checks_;
  bool apart_ = false;
  std::optional<RelayEvent> desync_;

  TickNumber offer_tick_ = 0;
  Buffer offer_;
  TickNumber upload_tick_ = 0;
  Buffer upload_;
  std::size_t uploaded_ = 0;
  TimePoint upload_at_;
  Duration quiet_round_trip_{};
  BitWriter out_;
};

}  // namespace tickline::relay
