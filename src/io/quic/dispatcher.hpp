#pragma once

#include <deque>

#include "io/quic/session_table.hpp"

namespace tickline::io::quic {

/// Takes each packet to its session, and decides who gets a new one. Handshakes get a fixed share of each poll.
class Dispatcher {
 public:
  explicit Dispatcher(SessionTable& table) : table_(table) {}

  /// Renews the share, and spends it first on what the last poll left.
  void begin_poll(TransportListener& listener);
  void dispatch(const Arrival& arrival, TransportListener& listener);
  /// Keeps the packet for its session's tick or for the next poll, and tells the listener nothing.
  void set_aside(const Arrival& arrival);
  bool has_waiting() const { return !waiting_.empty(); }
  void stop_accepting() { accepting_ = false; }

 private:
  struct Waiting {
    Path path;
    Buffer bytes;
  };

  void handle_handshake(const Arrival& arrival, Bytes id, TransportListener& listener);
  void handle_stranger(const Arrival& arrival, const ngtcp2_pkt_hd& header, TransportListener& listener);
  std::optional<ngtcp2_cid> verified_id(const Arrival& arrival, const ngtcp2_pkt_hd& header);
  void put_off(const Arrival& arrival);
  bool has_handshake_time() const { return spent_ < limits::handshake_time_per_poll; }

  SessionTable& table_;
  std::deque<Waiting> waiting_;
  Duration spent_{};
  bool accepting_ = true;
};

}  // namespace tickline::io::quic
