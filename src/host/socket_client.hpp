#pragma once

#include <optional>

#include "io/beast/web_socket_client.hpp"
#include "io/crypto/sodium.hpp"
#include "replication/client_core.hpp"

namespace tickline {

/// A client core on a real socket. Packets reach it while `loop` is polled.
class SocketClient : private ClientTransport {
 public:
  /// `loop` outlives the client.
  SocketClient(io::ClientLoop& loop, io::Url url, const SecretKey& key, ClientSetup setup);
  SocketClient(const SocketClient&) = delete;
  SocketClient& operator=(const SocketClient&) = delete;
  /// Leaves.
  ~SocketClient() override;

  ClientCore& core() { return core_; }
  const ClientCore& core() const { return core_; }
  PublicKey public_key() const { return signer_.public_key(); }
  /// By all its sockets so far, framing included.
  std::uint64_t bytes_read() const { return earlier_bytes_ + (socket_ ? socket_->bytes_read() : 0); }
  /// Its packets with their framing, but not the HTTP upgrade.
  std::uint64_t bytes_sent() const { return bytes_sent_; }

 private:
  void open(ConnectionId connection) override;
  void send(ConnectionId connection, Lane lane, Bytes packet) override;
  void close(ConnectionId connection) override;

  io::ClientLoop* loop_;
  io::Url url_;
  io::SodiumSigner signer_;
  std::optional<io::WebSocketClient> socket_;
  std::uint64_t earlier_bytes_ = 0;
  std::uint64_t bytes_sent_ = 0;
  ClientCore core_;
};

}  // namespace tickline
