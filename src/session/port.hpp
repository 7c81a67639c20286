#pragma once

#include <tickline/rollback/network.hpp>
#include <utility>

#include "base/bits.hpp"
#include "base/peer_crypto.hpp"

namespace tickline::rollback {

/// What all of a session's links share: the transport, the cryptography and the memory for one packet.
class Port {
 public:
  /// One poll reads no more, so that a flood can't hold up the game.
  static constexpr int max_packets_per_poll = 4096;

  Port(std::shared_ptr<Transport> transport, std::shared_ptr<PeerCrypto> crypto)
      : transport_(std::move(transport)), crypto_(std::move(crypto)) {
    // Grown now, so that the longest packet yet allocates nothing in play.
    writer_.write_bytes(Buffer(max_packet_bytes + 8));
    writer_.clear();
  }

  Transport& transport() const { return *transport_; }
  PeerCrypto& crypto() const { return *crypto_; }
  /// For the payload that is being put together, and for the packet that it becomes.
  BitWriter& writer() { return writer_; }
  std::span<std::uint8_t> sending_space() { return sending_; }

  void send(const Address& to, Bytes packet) { note(transport_->send(to, packet)); }

  /// Calls `handle(address, packet)` for what has arrived. The packet is not empty, and may be written to.
  void receive(auto&& handle) {
    for (int i = 0; i < max_packets_per_poll; ++i) {
      const auto packet = transport_->receive();
      note(packet);
      if (!packet || !*packet) return;
      const auto& [from, bytes] = **packet;
      if (bytes.empty() || bytes.size() > receiving_.size()) continue;
      std::ranges::copy(bytes, receiving_.begin());
      handle(Address(from), std::span(receiving_).first(bytes.size()));
    }
  }

  /// The transport's first error since the last call.
  Result<> take_failure() { return std::exchange(failure_, {}); }

 private:
  void note(const auto& result) {
    if (!result && failure_) failure_ = std::unexpected(Error{ErrorKind::socket_failure, result.error().message});
  }

  std::shared_ptr<Transport> transport_;
  std::shared_ptr<PeerCrypto> crypto_;
  BitWriter writer_;
  std::array<std::uint8_t, max_packet_bytes> sending_{};
  std::array<std::uint8_t, max_packet_bytes> receiving_{};
  Result<> failure_;
};

}  // namespace tickline::rollback
