#include "io/http/client_address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/bytes.hpp"

namespace tickline::io {
namespace {

constexpr std::array<std::uint8_t, 12> v4_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

IpAddress first_bits(IpAddress address, int bits) {
  for (std::uint8_t& byte : address.bytes) {
    byte &= static_cast<std::uint8_t>(0xff00 >> std::clamp(bits, 0, 8));
    bits -= 8;
  }
  return address;
}

// Some proxies write the port too: 192.0.2.1:4711, or [2001:db8::1]:4711.
std::optional<IpAddress> parse_hop(std::string_view hop) {
  if (hop.starts_with('[')) return IpAddress::parse(hop.substr(1, hop.find(']') - 1));
  if (std::ranges::count(hop, ':') == 1) return IpAddress::parse(hop.substr(0, hop.find(':')));
  return IpAddress::parse(hop);
}

std::vector<std::string_view> forwarded_hops(const HttpRequest& request) {
  std::vector<std::string_view> hops;
  for (const auto& [name, value] : request.headers) {
    if (name != "x-forwarded-for") continue;
    const auto items = split_header_list(value);
    hops.insert(hops.end(), items.begin(), items.end());
  }
  return hops;
}

bool was_forwarded(const HttpRequest& request) {
  return std::ranges::any_of(request.headers, [](const auto& header) {
    return header.first == "x-forwarded-for" || header.first == "forwarded" || header.first == "x-real-ip";
  });
}

}  // namespace

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  if (text.contains('\0')) return std::nullopt;
  const std::string terminated(text);
  std::array<std::uint8_t, 4> v4{};
  if (inet_pton(AF_INET, terminated.c_str(), v4.data()) == 1) return from_v4(v4);
  IpAddress address;
  if (inet_pton(AF_INET6, terminated.c_str(), address.bytes.data()) == 1) return address;
  return std::nullopt;
}

IpAddress IpAddress::from_v4(std::span<const std::uint8_t, 4> v4) {
  IpAddress address;
  std::ranges::copy(v4, std::ranges::copy(v4_prefix, address.bytes.begin()).out);
  return address;
}

bool IpAddress::is_v4() const { return std::equal(v4_prefix.begin(), v4_prefix.end(), bytes.begin()); }

bool IpAddress::is_loopback() const {
  return is_v4() ? bytes[12] == 127 : bytes[15] == 1 && first_bits(*this, 120) == IpAddress{};
}

std::string IpAddress::to_string() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes[is_v4() ? v4_prefix.size() : 0], text.data(), INET6_ADDRSTRLEN);
  return text.data();
}

Result<TrustedProxies> TrustedProxies::parse(std::span<const std::string> entries) {
  TrustedProxies proxies;
  for (const std::string_view entry : entries) {
    const std::size_t slash = entry.find('/');
    const auto address = IpAddress::parse(entry.substr(0, slash));
    if (!address) {
      return fail("bad_trusted_proxy",
                  fmt::format("trusted proxy {} is not an IP address or range; write it like 10.0.0.1, 10.0.0.0/8 or "
                              "fd00::/8",
                              quoted_text(entry)));
    }
    const int width = entry.contains(':') ? 128 : 32;
    int bits = width;
    if (slash != std::string_view::npos) {
      const char* last = entry.data() + entry.size();
      const auto [end, error] = std::from_chars(entry.data() + slash + 1, last, bits);
      if (error != std::errc{} || end != last || bits < 0 || bits > width) {
        return fail("bad_trusted_proxy", fmt::format("trusted proxy {} needs a length from 0 to {} after the slash",
                                                     quoted_text(entry), width));
      }
    }
    bits += 128 - width;
    proxies.ranges_.push_back({first_bits(*address, bits), bits});
  }
  return proxies;
}

bool TrustedProxies::contains(const IpAddress& address) const {
  return std::ranges::any_of(ranges_, [&](const Range& range) {
    return range.network.is_v4() == address.is_v4() && first_bits(address, range.bits) == range.network;
  });
}

std::string client_address(const IpAddress& peer, const HttpRequest& request, const TrustedProxies& proxies,
                           bool limit_loopback) {
  if (peer.is_loopback() && !limit_loopback && !was_forwarded(request)) return {};
  IpAddress client = peer;
  for (auto hops = forwarded_hops(request); !hops.empty() && proxies.contains(client); hops.pop_back()) {
    const auto hop = parse_hop(hops.back());
    if (!hop) break;
    client = *hop;
  }
  return client.is_v4() ? client.to_string() : first_bits(client, 64).to_string() + "/64";
}

}  // namespace tickline::io
