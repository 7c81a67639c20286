// A client's way to its server: trying each address, and moving when its own network changes.

#include <fmt/core.h>

#include <cerrno>

#include "io/quic/client_driver.hpp"

namespace tickline::io {

void QuicClient::Driver::try_next_address(TimePoint now) {
  const std::vector<Endpoint>& endpoints = **lookup_->result();
  while (next_address_ < endpoints.size()) {
    endpoint_ = endpoints[next_address_++];
    auto socket = quic::UdpSocket::connected_to(endpoint_);
    const int open_error = socket ? 0 : socket.error();
    if (open_error != 0 || !adopt(*std::move(socket))) {
      // A refusal says more than that the machine lacks the other address family.
      if (connect_error_ != ECONNREFUSED) connect_error_ = open_error != 0 ? open_error : errno;
      continue;
    }
    path_ = {socket_.local(), quic::Address::of(endpoint_.data(), endpoint_.size)};
    connection_ = quic::Connection::connect(
        quic::TlsSession::for_client(target_.trust, target_.host, quic::native_protocol), path_, now);
    if (!connection_) {
      give_up(fmt::format("can't connect to {}: TLS could not be set up for that name", server()));
      return;
    }
    stage_ = Stage::connecting;
    stage_deadline_ = next_address_ < endpoints.size() ? now + quic::limits::address_patience : TimePoint::max();
    write(now);
    return;
  }
  give_up(fmt::format("can't connect to {}: {}", server(),
                      connect_error_ == ECONNREFUSED ? "nothing listens on that UDP port; is the server running?"
                                                     : system_message(connect_error_)));
}

bool QuicClient::Driver::adopt(quic::UdpSocket socket) {
  if (!reactor_.poller().control(EPOLL_CTL_ADD, socket.descriptor(), EPOLLIN, static_cast<ReactorMember*>(this))) {
    return false;
  }
  release_socket();
  socket_ = std::move(socket);
  return true;
}

// Closing alone would leave it in the set while a forked child still has the descriptor.
void QuicClient::Driver::release_socket() {
  if (socket_.descriptor()) reactor_.poller().control(EPOLL_CTL_DEL, socket_.descriptor(), 0, nullptr);
  socket_ = {};
}

void QuicClient::Driver::handle_socket_error(int error, TimePoint now) {
  if (error == ENOBUFS || error == ENOMEM || error == EINTR) return;
  if (stage_ == Stage::connecting) {
    if (connect_error_ != ECONNREFUSED) connect_error_ = error;
    try_next_address(now);
  } else if (error == ECONNREFUSED) {
    give_up(server() + " has stopped listening");
  } else {
    change_socket(true, now);
  }
}

void QuicClient::Driver::change_socket(bool only_for_new_address, TimePoint now) {
  if (stage_ != Stage::open) return;
  // A new socket gets the address by which the system would reach the server now.
  auto socket = quic::UdpSocket::connected_to(endpoint_);
  if (!socket || (only_for_new_address && socket->local().ip() == socket_.local().ip())) return;
  if (!adopt(*std::move(socket))) return;
  // Without a spare connection ID the move still works: to the server it looks like a NAT's doing.
  if (connection_->migrate({socket_.local(), path_.remote}, now)) path_.local = socket_.local();
  plan_wake();
}

}  // namespace tickline::io
