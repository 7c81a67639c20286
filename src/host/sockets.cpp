#include "host/sockets.hpp"

#include <algorithm>

#include "host/clock.hpp"

namespace tickline {
namespace {

/// Rooms read their own connections on each tick. Those in a handshake or a slow room are read this often.
constexpr Duration max_poll_interval = 5ms;
/// The system picks a port that is free for TCP, and may be taken for UDP.
constexpr int max_port_picks = 32;

}  // namespace

Result<Sockets> Sockets::listen(const io::WebServerConfig& web, std::optional<io::QuicServerConfig> quic) {
  for (int picks = 1;; ++picks) {
    Sockets sockets;
    auto tcp = io::WebServer::listen(web);
    if (!tcp) return std::unexpected(tcp.error());
    sockets.web_ = *std::move(tcp);
    if (!quic) return sockets;

    quic->endpoint = sockets.web_->endpoint();
    auto udp = io::QuicServer::listen(*quic, sockets.web_->connection_limits(), sockets.web_->connection_ids());
    if (udp) {
      sockets.quic_ = *std::move(udp);
      return sockets;
    }
    if (web.port != 0 || udp.error().code != "port_in_use" || picks == max_port_picks) {
      sockets.quic_failure_ = udp.error();
      return sockets;
    }
  }
}

void Sockets::poll(TransportListener& listener, const io::HttpHandler& handler, TimePoint now) {
  polled_at_ = now;
  web_->poll(listener, handler, now);
  if (quic_) quic_->poll(listener, now);
}

void Sockets::send_batch() {
  if (quic_) quic_->send_batch(current_time());
}

void Sockets::wait_until(TimePoint deadline) {
  if (web_->watched_count() > 0) deadline = std::min(deadline, polled_at_ + max_poll_interval);
  if (quic_) deadline = std::min(deadline, quic_->next_deadline());
  web_->wait_until(deadline, quic_ ? quic_->wake_source() : nullptr);
}

void Sockets::shut_down(Duration patience) {
  send_batch();
  web_->shut_down(patience);
  if (quic_) quic_->shut_down(patience);
}

}  // namespace tickline
