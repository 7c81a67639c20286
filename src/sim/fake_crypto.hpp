#pragma once

#include <bit>
#include <cstring>
#include <tickline/random.hpp>

#include "base/checksum.hpp"
#include "base/crypto.hpp"

// Stand-ins that make a simulation repeat from its seed. They protect nothing, and never meet a real socket.

namespace tickline {

class FakeSigner : public Signer {
 public:
  explicit FakeSigner(const PublicKey& key) : key_(key) {}
  explicit FakeSigner(std::uint64_t number) { std::memcpy(key_.data(), &number, sizeof number); }

  PublicKey public_key() const override { return key_; }
  Signature sign(Bytes message) const override {
    Checksum sum;
    sum.add(key_);
    sum.add(message);
    return std::bit_cast<Signature>(std::array<std::uint64_t, 8>{sum.value()});
  }

 private:
  PublicKey key_{};
};

class FakeCrypto : public Crypto {
 public:
  explicit FakeCrypto(std::uint64_t seed) : random_(seed) {}

  Digest sha256(Bytes bytes) const override {
    Checksum sum;
    sum.add(bytes);
    return std::bit_cast<Digest>(std::array<std::uint64_t, 4>{sum.value(), bytes.size()});
  }
  bool verify(const PublicKey& key, Bytes message, const Signature& signature) const override {
    return FakeSigner(key).sign(message) == signature;
  }
  void randomize(std::span<std::uint8_t> bytes) override {
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random_.next());
  }

 private:
  Random random_;
};

}  // namespace tickline
