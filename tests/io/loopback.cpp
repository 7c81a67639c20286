#include "io/loopback.hpp"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <cerrno>

#include "io/net/endpoint.hpp"

namespace tickline::io {

TestServer::TestServer(WebServerConfig config) {
  config.port = 0;
  web = WebServer::listen(config).value();
  handler = [](const HttpRequest& request) {
    return HttpResponse{.content_type = "text/plain",
                        .body = request.method + "|" + request.path + "|" + request.query + "|" + request.body};
  };
}

void TestServer::handle_open(ConnectionId connection, const PeerInfo& peer, TimePoint /*time*/) {
  opened.push_back(connection);
  addresses.push_back(peer.address);
}

void TestServer::handle_packet(ConnectionId connection, Bytes packet, TimePoint /*time*/) {
  packets.emplace_back(as_text(packet));
  if (on_packet) on_packet(connection, packet);
}

void TestServer::handle_close(ConnectionId connection, TimePoint /*time*/) { closed.push_back(connection); }

void TestServer::poll() {
  if (web) web->poll(*this, handler, now);
}

void TestServer::advance(Duration time) {
  poll();
  now += time;
  poll();
}

bool TestServer::poll_until(const std::function<bool()>& done) {
  for (const TimePoint deadline = Clock::now() + 10s; !done(); poll()) {
    if (Clock::now() > deadline) return false;
  }
  return true;
}

void TestServer::send(ConnectionId connection, std::string_view packet) const {
  web->send(connection, Lane::reliable, as_bytes(packet));
  web->flush(connection);
}

std::string frame(Opcode opcode, std::string_view payload, bool last) {
  constexpr std::string_view mask = "mask";
  std::string bytes(1, static_cast<char>(static_cast<int>(opcode) | (last ? 0x80 : 0)));
  if (payload.size() < 126) {
    bytes += static_cast<char>(0x80 | payload.size());
  } else {
    const bool wide = payload.size() > 0xffff;
    bytes += wide ? '\xff' : '\xfe';
    for (int shift = wide ? 56 : 8; shift >= 0; shift -= 8) bytes += static_cast<char>(payload.size() >> shift);
  }
  bytes += mask;
  for (std::size_t i = 0; i < payload.size(); ++i) bytes += static_cast<char>(payload[i] ^ mask[i % 4]);
  return bytes;
}

std::string close_payload(int code, std::string_view reason) {
  return std::string{static_cast<char>(code >> 8), static_cast<char>(code)}.append(reason);
}

std::string upgrade_request(std::string_view extra_headers) {
  return "GET /v1/connect HTTP/1.1\r\nHost: test\r\nConnection: keep-alive, Upgrade\r\nUpgrade: websocket\r\n" +
         std::string(extra_headers) +
         "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n";
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

RawPeer::RawPeer(TestServer& server) : server_(server), socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  setsockopt(socket_.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const Endpoint endpoint = resolve("127.0.0.1", server.web->port())->front();
  EXPECT_EQ(connect(socket_.number(), endpoint.data(), endpoint.size), 0);
}

void RawPeer::write(std::string_view bytes) {
  EXPECT_TRUE(server_.poll_until([&] {
    const ssize_t size = send(socket_.number(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0) return errno != EAGAIN;
    bytes.remove_prefix(static_cast<std::size_t>(size));
    return bytes.empty();
  }));
}

std::string RawPeer::upgrade(std::string_view extra_headers) {
  write(upgrade_request(extra_headers));
  return read_response();
}

std::string RawPeer::get(std::string_view target, std::string_view extra_headers) {
  write("GET " + std::string(target) + " HTTP/1.1\r\nHost: test\r\n" + std::string(extra_headers) + "\r\n");
  return read_response();
}

std::string RawPeer::read_head() {
  server_.poll_until([&] { return has_ended() || input_.contains("\r\n\r\n"); });
  const std::size_t end = input_.find("\r\n\r\n");
  return end == std::string::npos ? "" : take(end + 4);
}

std::string RawPeer::read_response() {
  constexpr std::string_view length = "Content-Length: ";
  const std::string head = read_head();
  const std::size_t found = head.find(length);
  return found == std::string::npos ? head : head + take(std::stoul(head.substr(found + length.size())));
}

Frame RawPeer::read_frame() {
  const std::string head = take(2);
  if (head.size() < 2) return {};
  std::size_t size = as_bytes(head)[1];
  if (size >= 126) {
    const std::string wide = take(size == 126 ? 2 : 8);
    size = 0;
    for (const std::uint8_t byte : as_bytes(wide)) size = size << 8 | byte;
  }
  return {static_cast<Opcode>(head[0] & 15), take(size)};
}

int RawPeer::read_close_code() {
  for (Frame next = read_frame(); next != Frame{}; next = read_frame()) {
    if (next.opcode == Opcode::close) return as_bytes(next.payload)[0] << 8 | as_bytes(next.payload)[1];
  }
  return 0;
}

bool RawPeer::ends_cleanly() {
  return server_.poll_until([&] { return has_ended(); }) && !reset_ && input_.empty();
}

bool RawPeer::has_ended() {
  receive();
  return ended_;
}

void RawPeer::receive() {
  std::array<char, 65536> space;
  const ssize_t size = recv(socket_.number(), space.data(), space.size(), MSG_DONTWAIT);
  if (size > 0) input_.append(space.data(), static_cast<std::size_t>(size));
  reset_ = reset_ || (size < 0 && errno != EAGAIN);
  ended_ = ended_ || reset_ || size == 0;
}

std::string RawPeer::take(std::size_t size) {
  server_.poll_until([&] { return input_.size() >= size || has_ended(); });
  std::string taken = input_.substr(0, size);
  input_.erase(0, size);
  return taken;
}

}  // namespace tickline::io
