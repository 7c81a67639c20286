#pragma once

#include <optional>
#include <string_view>

#include "io/tls/credentials.hpp"

namespace tickline {

/// Where a server takes QUIC.
struct QuicOffer {
  /// Empty is the host of the server's URL. IPv6 has no brackets.
  std::string host;
  std::uint16_t port = 0;
  /// With none, the client verifies the chain and the name.
  std::vector<io::CertificateHash> pins;
};

/// Reads an answer to `/v1/transports`. Nothing if it offers no QUIC, or is malformed in any part.
std::optional<QuicOffer> read_quic_offer(std::string_view json);

}  // namespace tickline
