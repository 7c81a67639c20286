#pragma once

#include <array>
#include <string_view>
#include <tickline/rollback/requests.hpp>

namespace tickline::rollback {

inline constexpr std::size_t max_packet_bytes = 1150;

/// Whatever a transport needs to name a machine, such as an IP address and port, or a Steam id.
using Address = std::array<std::uint8_t, 24>;

struct Packet {
  Address from{};
  /// Valid until the next call to the transport.
  Bytes bytes;
};

/// Carries a session's packets, which may be lost, repeated, reordered or damaged. The session encrypts them.
/// No call but `resolve` may block.
class Transport {
 public:
  virtual ~Transport() = default;
  /// Reads an address from a session's config. Two texts for one machine give equal addresses.
  virtual Result<Address> resolve(std::string_view text) = 0;
  /// Up to `max_packet_bytes`. A packet that can't go now is simply lost; an error means that none ever will.
  virtual Result<> send(const Address& to, Bytes packet) = 0;
  /// The next packet that has arrived, if any. Each `poll` of a session calls it until there is none.
  virtual Result<std::optional<Packet>> receive() = 0;
};

}  // namespace tickline::rollback
