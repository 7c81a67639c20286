#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <tickline/ids.hpp>

#include "base/bytes.hpp"

namespace tickline {

using Signature = std::array<std::uint8_t, 64>;
using Digest = std::array<std::uint8_t, 32>;

/// A player's key. libsodium provides it natively, and the page in a browser.
class Signer {
 public:
  virtual ~Signer() = default;
  virtual PublicKey public_key() const = 0;
  virtual Signature sign(Bytes message) const = 0;
};

class Hasher {
 public:
  virtual ~Hasher() = default;
  virtual Digest sha256(Bytes bytes) const = 0;
};

/// What a server needs of cryptography.
class Crypto : public Hasher {
 public:
  virtual bool verify(const PublicKey& key, Bytes message, const Signature& signature) const = 0;
  /// Fills `bytes` with values that nobody can guess.
  virtual void randomize(std::span<std::uint8_t> bytes) = 0;
};

}  // namespace tickline
