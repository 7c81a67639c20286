#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "base/bytes.hpp"

namespace tickline {

/// What a link between two peers needs of cryptography. libsodium provides it, and a stand-in in the simulator.
class PeerCrypto {
 public:
  static constexpr std::size_t tag_bytes = 16;
  using Key = std::array<std::uint8_t, 32>;
  struct KeyPair {
    Key public_key{};
    Key secret_key{};
  };
  struct LinkKeys {
    Key sending{};
    Key receiving{};
  };

  virtual ~PeerCrypto() = default;

  /// From a secret of any length.
  virtual Key derive_key(Bytes secret) const = 0;
  /// For one handshake.
  virtual KeyPair make_key_pair() = 0;
  /// One side's sending key is the other's receiving key. Both depend on the exchange and on `shared`. Nothing if
  /// `theirs` is unfit, or equals our own public key.
  virtual std::optional<LinkKeys> agree(const KeyPair& ours, const Key& theirs, const Key& shared) const = 0;

  // In these four, a packet's last `tag_bytes` are the tag. None allocates.

  virtual void sign(const Key& key, std::span<std::uint8_t> packet) const = 0;
  virtual bool verify(const Key& key, Bytes packet) const = 0;
  /// Encrypts in place all but the header, which is only authenticated. A counter is never used twice with one key.
  virtual void seal(const Key& key, std::uint64_t counter, std::span<std::uint8_t> packet,
                    std::size_t header_bytes) const = 0;
  /// Decrypts in place. On failure the contents mean nothing.
  virtual bool open(const Key& key, std::uint64_t counter, std::span<std::uint8_t> packet,
                    std::size_t header_bytes) const = 0;
};

}  // namespace tickline
