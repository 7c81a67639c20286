#pragma once

#include <memory>

#include "base/peer_crypto.hpp"

namespace tickline::rollback {

/// X25519, BLAKE2b and ChaCha20-Poly1305, from libsodium.
std::shared_ptr<PeerCrypto> make_sodium_peer_crypto();

}  // namespace tickline::rollback
