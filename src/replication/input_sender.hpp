#pragma once

#include "link/client_link.hpp"
#include "link/clocks.hpp"
#include "replication/input_ring.hpp"
#include "replication/packets.hpp"
#include "replication/replica.hpp"

namespace tickline {

/// Samples the player's controls once a tick, sends them, and remembers them for replay. One for each connection.
class InputSender {
 public:
  InputSender(const Layout& layout, const Welcome& welcome, TimePoint hello_sent_at);

  void handle_pong(const Pong& pong, TimePoint ping_sent_at) { clock_.handle_pong(pong, ping_sent_at); }
  /// The tick that is on the screen, and so that the player aims by.
  void note_view(double tick) { view_ = tick; }
  /// Makes the inputs that are due from `controls`, whose presses it then clears.
  void update(Lanes& controls, const Replica& replica, ClientLink& link, TimePoint now);

  const InputRing& inputs() const { return inputs_; }
  TickNumber newest() const { return newest_; }
  /// How far the clock is from the newest input to the next, from 0 to 1.
  double fraction() const { return fraction_; }
  /// Changes when the clock jumps, after which inputs for the same tick may differ.
  std::uint64_t jumps() const { return jumps_; }

 private:
  ViewLag view_lag_at(TickNumber tick) const;
  void send(const Replica& replica, SnapshotAck ack, ClientLink& link, TimePoint now);

  const Layout* layout_;
  double tick_rate_;
  InputClock clock_;
  InputRing inputs_;
  TickNumber newest_;
  /// Inputs before this tick are not worth sending: they were sent reliably, or were late from the start.
  TickNumber send_from_;
  double fraction_ = 0;
  std::optional<double> view_;
  std::uint64_t jumps_ = 0;

  InputPacket packet_;
  BitWriter out_;
  TimePoint sent_at_;
};

}  // namespace tickline
