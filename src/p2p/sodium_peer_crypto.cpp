#include "p2p/sodium_peer_crypto.hpp"

#include <sodium.h>

#include <cstdlib>

namespace tickline::rollback {
namespace {

using Key = PeerCrypto::Key;
using Nonce = std::array<std::uint8_t, crypto_aead_chacha20poly1305_ietf_NPUBBYTES>;

static_assert(sizeof(Key) == crypto_kx_PUBLICKEYBYTES);
static_assert(sizeof(Key) == crypto_kx_SECRETKEYBYTES);
static_assert(sizeof(Key) == crypto_kx_SESSIONKEYBYTES);
static_assert(sizeof(Key) == crypto_aead_chacha20poly1305_ietf_KEYBYTES);
static_assert(PeerCrypto::tag_bytes == crypto_aead_chacha20poly1305_ietf_ABYTES);
static_assert(PeerCrypto::tag_bytes == crypto_verify_16_BYTES);

void hash(std::span<std::uint8_t> digest, Bytes message, Bytes key) {
  crypto_generichash(digest.data(), digest.size(), message.data(), message.size(), key.data(), key.size());
}

Nonce nonce_of(std::uint64_t counter) {
  Nonce nonce{};
  for (std::size_t i = 0; i < sizeof counter; ++i) nonce[4 + i] = static_cast<std::uint8_t>(counter >> (8 * i));
  return nonce;
}

class SodiumPeerCrypto final : public PeerCrypto {
 public:
  Key derive_key(Bytes secret) const override {
    Key key{};
    hash(key, secret, as_bytes("tickline peer secret 1"));
    return key;
  }

  KeyPair make_key_pair() override {
    KeyPair pair;
    crypto_kx_keypair(pair.public_key.data(), pair.secret_key.data());
    return pair;
  }

  std::optional<LinkKeys> agree(const KeyPair& ours, const Key& theirs, const Key& shared) const override {
    if (theirs == ours.public_key) return std::nullopt;
    // Peers are equals, so the order of their keys gives out the exchange's two roles.
    const auto exchange = ours.public_key < theirs ? crypto_kx_client_session_keys : crypto_kx_server_session_keys;
    LinkKeys exchanged;
    if (exchange(exchanged.receiving.data(), exchanged.sending.data(), ours.public_key.data(), ours.secret_key.data(),
                 theirs.data()) != 0) {
      return std::nullopt;
    }
    LinkKeys keys;
    hash(keys.sending, exchanged.sending, shared);
    hash(keys.receiving, exchanged.receiving, shared);
    sodium_memzero(&exchanged, sizeof exchanged);
    return keys;
  }

  void sign(const Key& key, std::span<std::uint8_t> packet) const override {
    hash(packet.last(tag_bytes), packet.first(packet.size() - tag_bytes), key);
  }

  bool verify(const Key& key, Bytes packet) const override {
    if (packet.size() < tag_bytes) return false;
    std::array<std::uint8_t, tag_bytes> tag{};
    hash(tag, packet.first(packet.size() - tag_bytes), key);
    return crypto_verify_16(tag.data(), packet.last(tag_bytes).data()) == 0;
  }

  void seal(const Key& key, std::uint64_t counter, std::span<std::uint8_t> packet,
            std::size_t header_bytes) const override {
    const auto body = packet.subspan(header_bytes, packet.size() - header_bytes - tag_bytes);
    crypto_aead_chacha20poly1305_ietf_encrypt_detached(body.data(), packet.last(tag_bytes).data(), nullptr, body.data(),
                                                       body.size(), packet.data(), header_bytes, nullptr,
                                                       nonce_of(counter).data(), key.data());
  }

  bool open(const Key& key, std::uint64_t counter, std::span<std::uint8_t> packet,
            std::size_t header_bytes) const override {
    if (packet.size() < header_bytes + tag_bytes) return false;
    const auto body = packet.subspan(header_bytes, packet.size() - header_bytes - tag_bytes);
    return crypto_aead_chacha20poly1305_ietf_decrypt_detached(body.data(), nullptr, body.data(), body.size(),
                                                              packet.last(tag_bytes).data(), packet.data(),
                                                              header_bytes, nonce_of(counter).data(), key.data()) == 0;
  }
};

}  // namespace

std::shared_ptr<PeerCrypto> make_sodium_peer_crypto() {
  // It fails only when its own lock does, and nothing that needs a secret can go on without it.
  if (sodium_init() < 0) std::abort();
  return std::make_shared<SodiumPeerCrypto>();
}

}  // namespace tickline::rollback
