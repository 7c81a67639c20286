// Gives sessions the real network and cryptography.

#include <tickline/rollback/udp_transport.hpp>

#include "p2p/sodium_peer_crypto.hpp"
#include "session/p2p_core.hpp"
#include "session/spectator_core.hpp"

namespace tickline::rollback {
namespace {

Result<> provide_transport(NetworkConfig& network) {
  if (network.transport) return {};
  auto udp = UdpTransport::open(network.listen);
  if (!udp) return std::unexpected(udp.error());
  network.transport = *std::move(udp);
  return {};
}

}  // namespace

Result<P2PSession> P2PSession::create(P2PConfig config) {
  if (const auto provided = provide_transport(config.network); !provided) return std::unexpected(provided.error());
  return P2PCore::create(std::move(config), make_sodium_peer_crypto());
}

Result<SpectatorSession> SpectatorSession::create(SpectatorConfig config) {
  if (const auto provided = provide_transport(config.network); !provided) return std::unexpected(provided.error());
  return SpectatorCore::create(std::move(config), make_sodium_peer_crypto());
}

}  // namespace tickline::rollback
