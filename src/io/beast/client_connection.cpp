#include "io/beast/client_connection.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <utility>

#include "io/net/limits.hpp"

namespace tickline::io {

ClientConnection::ClientConnection(ClientReactor& reactor, Url url, Handlers handlers)
    : reactor_(reactor), url_(std::move(url)), handlers_(std::move(handlers)), lookup_(reactor.look_up(url_)) {}

void ClientConnection::send(Bytes packet) {
  if (stage_ > Stage::open) return;
  if (stage_ == Stage::open) {
    codec_->write(packet);
    socket_.flush();
  } else {
    early_packets_.emplace_back(packet.begin(), packet.end());
    early_bytes_ += packet.size() + sizeof(Buffer);
  }
  enforce_queue_limit();
}

void ClientConnection::close() {
  if (stage_ == Stage::open) codec_->close(CloseCode::normal, "");
  release_socket();
  stage_ = Stage::closed;
}

void ClientConnection::handle_events(std::uint32_t events, TimePoint now) {
  if (stage_ == Stage::connecting) {
    finish_connecting(now);
  } else if (stage_ <= Stage::open) {
    if (events != EPOLLOUT) read(now);
    socket_.flush();
    enforce_queue_limit();
  }
}

bool ClientConnection::attend(TimePoint now) {
  // Counted from the first poll, so that a game may load for a while after making its client.
  if (!deadline_) deadline_ = now + limits::connect_timeout;
  if (stage_ == Stage::resolving) await_lookup(now);
  if (stage_ == Stage::connecting && now >= address_deadline_) {
    connect_error_ = ETIMEDOUT;
    try_next_address(now);
  }
  if (stage_ < Stage::open && now >= *deadline_) {
    give_up(fmt::format("can't connect to {}: {} within {} s", server(),
                        stage_ == Stage::resolving ? "its name was not found" : "it did not answer",
                        limits::connect_timeout / 1s));
  }
  if (stage_ == Stage::failed) report_failure();
  return stage_ < Stage::open;
}

void ClientConnection::await_lookup(TimePoint now) {
  const auto* found = lookup_->result();
  if (found == nullptr) return;
  if (!*found) {
    give_up(found->error().message);
  } else if (const auto prepared = WebSocketCodec::prepare(); !prepared) {
    give_up(prepared.error().message);
  } else {
    try_next_address(now);
  }
}

void ClientConnection::try_next_address(TimePoint now) {
  const std::vector<Endpoint>& endpoints = **lookup_->result();
  while (next_address_ < endpoints.size()) {
    const Endpoint& endpoint = endpoints[next_address_++];
    Descriptor descriptor = open_socket(endpoint);
    if (descriptor && (connect(descriptor.number(), endpoint.data(), endpoint.size) == 0 || errno == EINPROGRESS)) {
      socket_ = Socket(std::move(descriptor));
      socket_.await_writable(true);
      if (socket_.watch(reactor_.poller(), static_cast<ReactorMember*>(this))) {
        stage_ = Stage::connecting;
        address_deadline_ = next_address_ < endpoints.size() ? now + limits::address_timeout : TimePoint::max();
        return;
      }
    }
    // A refusal says more than that the machine lacks the other address family.
    if (connect_error_ != ECONNREFUSED) connect_error_ = errno;
  }
  give_up(fmt::format(
      "can't connect to {}: {}", server(),
      connect_error_ == ECONNREFUSED ? "connection refused; is the server running?" : system_message(connect_error_)));
}

void ClientConnection::finish_connecting(TimePoint now) {
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket_.descriptor().number(), SOL_SOCKET, SO_ERROR, &error, &size);
  if (error != 0) {
    connect_error_ = error;
    try_next_address(now);
    return;
  }
  stage_ = Stage::upgrading;
  lookup_.reset();
  socket_.await_writable(false);
  codec_.emplace(socket_.output(), limits::client_message_bytes);
  codec_->connect(server(), url_.prefix + std::string(web_socket_path));
  dispatch();
  socket_.flush();
}

void ClientConnection::read(TimePoint now) {
  if (const auto bytes = socket_.read(reactor_.read_space())) {
    bytes_read_ += bytes->size();
    codec_->feed(*bytes, now);
  } else {
    codec_->feed_end();
  }
  dispatch();
}

void ClientConnection::dispatch() {
  using Event = WebSocketCodec::Event;
  while (stage_ <= Stage::open) {
    const Event event = codec_->next();
    if (event == Event::none) return;
    if (event == Event::opened) open();
    if (event == Event::packet && handlers_.on_packet) handlers_.on_packet(codec_->packet());
    if (event == Event::ended) give_up(fmt::format("{} {}", server(), codec_->end_reason()));
  }
}

void ClientConnection::open() {
  stage_ = Stage::open;
  for (const Buffer& packet : std::exchange(early_packets_, {})) codec_->write(packet);
  early_bytes_ = 0;
  if (handlers_.on_open) handlers_.on_open();
}

void ClientConnection::enforce_queue_limit() {
  if (stage_ > Stage::open || queued_bytes() <= limits::client_queued_bytes) return;
  if (codec_) codec_->close(CloseCode::policy, "the client's send queue overflowed");
  give_up(fmt::format("more than {} bytes are waiting to be sent to {}; the connection has stalled, or is too slow",
                      limits::client_queued_bytes, server()));
}

void ClientConnection::give_up(std::string reason) {
  // Until it opens, a connection is attended to already.
  if (stage_ == Stage::open) reactor_.attend_to(shared_from_this());
  release_socket();
  stage_ = Stage::failed;
  failure_ = std::move(reason);
}

void ClientConnection::report_failure() {
  stage_ = Stage::closed;
  if (handlers_.on_close) handlers_.on_close(std::move(failure_));
}

void ClientConnection::release_socket() {
  Socket socket = std::move(socket_);
  if (stage_ == Stage::open) reactor_.lingerer().add(std::move(socket));
  early_packets_ = {};
  early_bytes_ = 0;
}

std::string ClientConnection::server() const { return host_and_port(url_.host, url_.port); }

}  // namespace tickline::io
