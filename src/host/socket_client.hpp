#pragma once

#include "host/addressing.hpp"
#include "host/socket_dialer.hpp"
#include "replication/client_core.hpp"

namespace tickline {

/// A client core on real sockets. Packets reach it while `loop` is polled.
class SocketClient {
 public:
  /// `loop` outlives the client.
  SocketClient(io::ClientLoop& loop, const Destination& destination, const SecretKey& key, ClientSetup setup);
  SocketClient(const SocketClient&) = delete;
  SocketClient& operator=(const SocketClient&) = delete;
  /// Leaves.
  ~SocketClient();

  /// Takes the place of the core's own `update`.
  void update(TimePoint now);

  ClientCore& core() { return core_; }
  const ClientCore& core() const { return core_; }
  const SocketDialer& dialer() const { return dialer_; }
  PublicKey public_key() const { return signer_.public_key(); }

 private:
  io::SodiumSigner signer_;
  SocketDialer dialer_;
  ClientCore core_;
};

}  // namespace tickline
