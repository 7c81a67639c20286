#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/bytes.hpp"
#include "base/time.hpp"
#include "io/http/url.hpp"

namespace tickline::io {

class ClientConnection;
class ClientReactor;

/// Called only inside `ClientLoop::poll` and `run_until`. Any may be empty, and any may destroy its client.
struct Handlers {
  std::function<void()> on_open;
  /// The packet is valid during the call.
  std::function<void(Bytes)> on_packet;
  /// The last call, made also when the connection never opened.
  std::function<void(std::string reason)> on_close;
};

/// Drives any number of clients on one thread. It may be destroyed before them.
class ClientLoop {
 public:
  ClientLoop();

  /// Handles what has arrived. Never blocks. Not to be called from a handler.
  void poll();

  /// Handles traffic as it arrives, until the deadline or a signal. Polls at least once.
  void run_until(TimePoint deadline);

 private:
  friend class WebSocketClient;
  std::shared_ptr<ClientReactor> reactor_;
};

/// One connection to `<prefix>/v1/connect`. No call blocks.
class WebSocketClient {
 public:
  using Handlers = io::Handlers;

  /// Starts connecting. A failure is reported through `on_close`.
  WebSocketClient(ClientLoop& loop, const Url& url, Handlers handlers);
  WebSocketClient(const WebSocketClient&) = delete;
  WebSocketClient& operator=(const WebSocketClient&) = delete;
  /// Closes.
  ~WebSocketClient();

  /// Writes at once if the socket takes it. Before `on_open` the packet waits; after the end it is dropped.
  void send(Bytes packet);

  /// Sends what is queued and a close frame. No handler is called after this, not even `on_close`.
  void close();

  /// All that the socket has read, the handshake and framing included.
  std::uint64_t bytes_read() const;

  /// Bytes that the network has not taken yet.
  std::size_t queued_bytes() const;

 private:
  std::shared_ptr<ClientReactor> reactor_;
  std::shared_ptr<ClientConnection> connection_;
};

}  // namespace tickline::io
