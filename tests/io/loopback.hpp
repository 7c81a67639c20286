#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/beast/web_server.hpp"
#include "io/net/socket.hpp"

namespace tickline::io {

using Clock = std::chrono::steady_clock;

/// A server on a free loopback port that records what it hears. Its time moves only when a test moves it.
struct TestServer : TransportListener {
  explicit TestServer(WebServerConfig config = {});

  void handle_open(ConnectionId connection, const PeerInfo& peer, TimePoint time) override;
  void handle_packet(ConnectionId connection, Bytes packet, TimePoint time) override;
  void handle_close(ConnectionId connection, TimePoint time) override;

  void poll();
  void advance(Duration time);
  /// Polls until `done`. False after ten seconds.
  bool poll_until(const std::function<bool()>& done);
  void send(ConnectionId connection, std::string_view packet) const;

  std::unique_ptr<WebServer> web;
  TimePoint now = Clock::now();
  /// By default it answers with the request's method, path, query and body.
  HttpHandler handler;
  std::function<void(ConnectionId, Bytes)> on_packet;
  std::vector<ConnectionId> opened;
  std::vector<std::string> addresses;
  std::vector<std::string> packets;
  std::vector<ConnectionId> closed;
};

enum class Opcode : std::uint8_t { continuation = 0, text = 1, binary = 2, close = 8, ping = 9, pong = 10 };

struct Frame {
  Opcode opcode = Opcode::continuation;
  std::string payload;
  bool operator==(const Frame&) const = default;
};

/// A client's frame, masked.
std::string frame(Opcode opcode, std::string_view payload, bool last = true);
std::string close_payload(int code, std::string_view reason = "");
std::string upgrade_request(std::string_view extra_headers = "");
std::string repeated(std::string_view text, std::size_t count);

/// A bare TCP client that shares no protocol code with the server. It polls the server while it waits.
class RawPeer {
 public:
  explicit RawPeer(TestServer& server);

  void write(std::string_view bytes);
  /// Asks for WebSocket, and returns the response.
  std::string upgrade(std::string_view extra_headers = "");
  std::string get(std::string_view target, std::string_view extra_headers = "");
  std::string read_head();
  std::string read_response();
  Frame read_frame();
  /// Skips to the close frame, and returns its code.
  int read_close_code();
  /// Waits for the end. False after a reset, or if bytes are left unread.
  bool ends_cleanly();
  bool has_ended();
  void disconnect() { socket_ = {}; }

 private:
  void receive();
  std::string take(std::size_t size);

  TestServer& server_;
  Descriptor socket_;
  std::string input_;
  bool ended_ = false;
  bool reset_ = false;
};

}  // namespace tickline::io
