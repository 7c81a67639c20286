#pragma once

#include <tickline/random.hpp>

#include "base/peer_crypto.hpp"

namespace tickline {

/// A stand-in that makes a simulation repeat from its seed. It catches damage and wrong keys, hides nothing, and never
/// meets a real socket.
class FakePeerCrypto : public PeerCrypto {
 public:
  explicit FakePeerCrypto(std::uint64_t seed) : random_(seed) {}

  Key derive_key(Bytes secret) const override;
  KeyPair make_key_pair() override;
  std::optional<LinkKeys> agree(const KeyPair& ours, const Key& theirs, const Key& shared) const override;
  void sign(const Key& key, std::span<std::uint8_t> packet) const override { seal(key, 0, packet, 0); }
  bool verify(const Key& key, Bytes packet) const override;
  void seal(const Key& key, std::uint64_t counter, std::span<std::uint8_t> packet,
            std::size_t header_bytes) const override;
  bool open(const Key& key, std::uint64_t counter, std::span<std::uint8_t> packet,
            std::size_t header_bytes) const override;

 private:
  Random random_;
};

}  // namespace tickline
