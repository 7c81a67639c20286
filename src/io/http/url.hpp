#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tickline/error.hpp>

namespace tickline::io {

constexpr std::uint16_t default_port = 7777;

/// Where a server is.
struct Url {
  /// A name or an address; IPv6 without its brackets.
  std::string host = "127.0.0.1";
  std::uint16_t port = default_port;
  /// Empty, or a path such as `/games/tickline` with no slash at the end.
  std::string prefix;
  /// TLS.
  bool secure = false;

  bool operator==(const Url&) const = default;
};

/// Reads `http://host:port/prefix`, the same with https, ws or wss, or bare `host:port`. With no port, a URL means 80
/// or 443 and a bare host 7777. A query or a fragment is dropped, and so is `/v1/connect` at the end.
Result<Url> parse_url(std::string_view text);

/// As in a Host header: without the port if that is the scheme's own.
std::string authority_of(const Url& url);
/// As a browser writes it, such as `https://game.test`.
std::string origin_of(const Url& url);

struct ListenAddress {
  std::string host = "127.0.0.1";
  std::uint16_t port = default_port;

  bool operator==(const ListenAddress&) const = default;
};

/// Reads `host:port` or `[v6]:port`. As in most servers `:7777` means every interface (0.0.0.0), while a bare `7777`
/// stays on loopback. Port 0 lets the system pick.
Result<ListenAddress> parse_listen_address(std::string_view text);

/// Reads `host`, `host:port` or `:port`. What is left out comes back empty or 0.
Result<ListenAddress> parse_partial_address(std::string_view text);

/// For the parts of HTTP that ignore case.
std::string ascii_lower_case(std::string text);

/// `host:port`, with brackets around IPv6.
std::string host_and_port(std::string_view host, std::uint16_t port);

/// Nothing if a percent sign lacks its two hex digits.
std::optional<std::string> percent_decode(std::string_view text);

/// Escapes all but letters, digits and `-._~`.
std::string percent_encode(std::string_view text);

}  // namespace tickline::io
