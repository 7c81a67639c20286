#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tickline/error.hpp>
#include <vector>

#include "io/http/message.hpp"

namespace tickline::io {

struct IpAddress {
  /// IPv4 is held in its mapped form, ::ffff:a.b.c.d, so that both spellings are one address.
  std::array<std::uint8_t, 16> bytes{};

  static std::optional<IpAddress> parse(std::string_view text);
  static IpAddress from_v4(std::span<const std::uint8_t, 4> v4);

  bool is_v4() const;
  bool is_loopback() const;
  std::string to_string() const;
  bool operator==(const IpAddress&) const = default;
};

/// The proxies whose X-Forwarded-For is believed.
class TrustedProxies {
 public:
  /// Each entry is an address or a CIDR range, IPv4 or IPv6.
  static Result<TrustedProxies> parse(std::span<const std::string> entries);

  bool contains(const IpAddress& address) const;

 private:
  struct Range {
    IpAddress network;
    int bits = 0;
  };
  std::vector<Range> ranges_;
};

/// What per-address limits count a request by: an IPv4 address, or an IPv6 /64, since one subscriber has all of that.
///
/// X-Forwarded-For is read from the right, for as long as the hop that wrote it is trusted. The result is empty, and
/// so exempt, for a loopback request with no forwarding header, unless `limit_loopback`.
std::string client_address(const IpAddress& peer, const HttpRequest& request, const TrustedProxies& proxies,
                           bool limit_loopback);

}  // namespace tickline::io
