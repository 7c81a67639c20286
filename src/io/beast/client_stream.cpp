#include "io/beast/client_stream.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <utility>

#include "io/net/limits.hpp"
#include "io/tls/tls_cipher.hpp"

namespace tickline::io {

ClientStream::ClientStream(ClientReactor& reactor, Url url, std::shared_ptr<const Trust> trust)
    : reactor_(reactor), url_(std::move(url)), trust_(std::move(trust)), lookup_(reactor.look_up(url_)) {}

void ClientStream::handle_events(std::uint32_t events, TimePoint now) {
  if (stage_ == Stage::connecting) {
    finish_connecting(now);
  } else if (stage_ <= Stage::open) {
    if (events != EPOLLOUT) read(now);
    socket_.flush();
  }
}

bool ClientStream::attend(TimePoint now) {
  // Counted from the first poll, so that a game may load for a while after making its client.
  if (!deadline_) deadline_ = now + limits::connect_timeout;
  if (stage_ == Stage::resolving) await_lookup(now);
  if (stage_ == Stage::connecting && now >= address_deadline_) {
    connect_error_ = ETIMEDOUT;
    try_next_address(now);
  }
  if (stage_ < Stage::open && now >= *deadline_) {
    fail_to_connect("timeout", fmt::format("{} within {} s",
                                           stage_ == Stage::resolving ? "its name was not found" : "it did not answer",
                                           limits::connect_timeout / 1s));
  }
  if (stage_ == Stage::failed) {
    stage_ = Stage::closed;
    handle_failure(failure_);
  }
  return stage_ < Stage::open;
}

void ClientStream::await_lookup(TimePoint now) {
  const auto* found = lookup_->result();
  if (found == nullptr) return;
  if (*found) {
    try_next_address(now);
  } else {
    give_up("connect_failed", found->error().message);
  }
}

void ClientStream::try_next_address(TimePoint now) {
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
  fail_to_connect("connect_failed", connect_error_ == ECONNREFUSED ? "connection refused; is the server running?"
                                                                   : system_message(connect_error_));
}

void ClientStream::finish_connecting(TimePoint now) {
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket_.descriptor().number(), SOL_SOCKET, SO_ERROR, &error, &size);
  if (error != 0) {
    connect_error_ = error;
    try_next_address(now);
    return;
  }
  stage_ = Stage::asking;
  lookup_.reset();
  socket_.await_writable(false);
  if (url_.secure && !start_tls()) return;
  ask();
  socket_.flush();
}

bool ClientStream::start_tls() {
  const auto trust = trust_ ? trust_ : Trust::by_chain();
  if (!trust) {
    fail_to_connect("bad_certificate", trust.error().message);
    return false;
  }
  auto cipher = std::make_unique<TlsCipher>(*trust, url_.host);
  if (const auto& failure = cipher->failure()) {
    fail_to_connect(failure->code, failure->message);
    return false;
  }
  tls_ = cipher.get();
  socket_.encrypt(std::move(cipher));
  return true;
}

void ClientStream::read(TimePoint now) {
  const auto bytes = socket_.read(reactor_.read_space(), limits::client_read_bytes);
  bytes_read_ = socket_.bytes_read();
  if (bytes || tls_ == nullptr || (tls_->established && !tls_->failure())) {
    handle_bytes(bytes, now);
    return;
  }
  const Error error = tls_->failure().value_or(Error{"tls_failed", "it closed the connection in the TLS handshake"});
  if (stage_ == Stage::open) {
    give_up(error.code, fmt::format("lost the connection to {}: {}", server(), error.message));
  } else {
    fail_to_connect(error.code, error.message);
  }
}

void ClientStream::fail_to_connect(std::string code, std::string_view cause) {
  give_up(std::move(code), fmt::format("can't connect to {}: {}", server(), cause));
}

void ClientStream::give_up(std::string code, std::string message) {
  // Until it opens, a connection is attended to already.
  if (stage_ == Stage::open) reactor_.attend_to(shared_from_this());
  hang_up();
  stage_ = Stage::failed;
  failure_ = {std::move(code), std::move(message)};
}

void ClientStream::hang_up() {
  Socket socket = std::move(socket_);
  tls_ = nullptr;
  if (stage_ == Stage::open) reactor_.lingerer().add(std::move(socket));
  stage_ = Stage::closed;
}

}  // namespace tickline::io
