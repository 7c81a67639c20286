#include "io/http/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/bytes.hpp"
#include "io/http/client_address.hpp"

namespace tickline::io {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_unreserved(char letter) {
  return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         std::string_view("-._~").contains(letter);
}

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::uint16_t scheme_port(bool secure) { return secure ? 443 : 80; }

struct Authority {
  std::string host;
  std::optional<std::uint16_t> port;
};

/// The error says what is wrong, in words that can follow a colon.
std::expected<Authority, std::string> parse_authority(std::string_view text) {
  Authority authority;
  if (text.starts_with('[')) {
    const std::size_t end = text.find(']');
    if (end == npos) return std::unexpected("the closing bracket is missing");
    authority.host = text.substr(1, end - 1);
    if (!authority.host.contains(':') || !IpAddress::parse(authority.host)) {
      return std::unexpected("the brackets don't hold an IPv6 address");
    }
    text.remove_prefix(end + 1);
  } else {
    if (std::ranges::count(text, ':') > 1) return std::unexpected("an IPv6 address needs brackets, as in [::1]:7777");
    authority.host = text.substr(0, text.find(':'));
    if (!std::ranges::all_of(authority.host, is_unreserved)) return std::unexpected("that is not a host name");
    text.remove_prefix(authority.host.size());
  }
  if (text.empty()) return authority;

  std::uint16_t port = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + 1, last, port);
  if (text[0] != ':' || error != std::errc{} || end != last) {
    return std::unexpected("the port must be a number up to 65535");
  }
  authority.port = port;
  return authority;
}

std::string_view prefix_of(std::string_view path) {
  constexpr std::string_view endpoint = "/v1/connect";
  path = path.substr(0, path.find_last_not_of('/') + 1);
  if (path.ends_with(endpoint)) path.remove_suffix(endpoint.size());
  return path;
}

}  // namespace

Result<Url> parse_url(std::string_view text) {
  const auto bad = [text](std::string_view why) {
    return fail("bad_url", fmt::format("{} is not a server address: {}; write it like http://localhost:7777",
                                       quoted_text(text), why));
  };
  std::string_view rest = without_spaces(text);
  rest = rest.substr(0, rest.find_first_of("?#"));

  std::uint16_t implied_port = default_port;
  bool secure = false;
  if (const std::size_t end = rest.find("://"); end != npos) {
    std::string scheme(rest.substr(0, end));
    for (char& letter : scheme) letter |= 0x20;
    secure = scheme == "https" || scheme == "wss";
    if (!secure && scheme != "http" && scheme != "ws")
      return bad("it must start with http://, https://, ws:// or wss://");
    implied_port = scheme_port(secure);
    rest.remove_prefix(end + 3);
  }

  const std::size_t slash = std::min(rest.find('/'), rest.size());
  const auto authority = parse_authority(rest.substr(0, slash));
  if (!authority) return bad(authority.error());
  if (std::ranges::all_of(authority->host, is_digit)) return bad("the host is missing");
  if (authority->port == 0) return bad("the port can't be 0");
  const std::string_view prefix = prefix_of(rest.substr(slash));
  if (!std::ranges::all_of(prefix, [](char letter) { return letter > ' ' && letter < 0x7f; })) {
    return bad("spaces and special characters in the path must be percent-encoded");
  }
  return Url{authority->host, authority->port.value_or(implied_port), std::string(prefix), secure};
}

std::string authority_of(const Url& url) {
  std::string authority = host_and_port(url.host, url.port);
  if (url.port == scheme_port(url.secure)) authority.erase(authority.rfind(':'));
  return authority;
}

std::string origin_of(const Url& url) { return (url.secure ? "https://" : "http://") + authority_of(url); }

Result<ListenAddress> parse_listen_address(std::string_view text) {
  const auto bad = [text](std::string_view why) {
    return fail("bad_address", fmt::format("{} is not an address to listen on: {}; write it like 127.0.0.1:7777",
                                           quoted_text(text), why));
  };
  std::string full(without_spaces(text));
  if (full.contains("://")) return bad("it takes no scheme");
  if (full.starts_with(':') && std::ranges::count(full, ':') == 1) full.insert(0, "0.0.0.0");
  if (std::ranges::all_of(full, is_digit)) full.insert(0, "127.0.0.1:");
  const auto authority = parse_authority(full);
  if (!authority) return bad(authority.error());
  if (!authority->port) return bad("the port is missing");
  return ListenAddress{authority->host, *authority->port};
}

Result<ListenAddress> parse_partial_address(std::string_view text) {
  std::string full(without_spaces(text));
  if (std::ranges::all_of(full, is_digit)) full.insert(0, ":");
  auto authority = parse_authority(full);
  if (full.contains("://")) authority = std::unexpected("it takes no scheme");
  if (authority && authority->port == 0) authority = std::unexpected("the port can't be 0");
  if (authority) return ListenAddress{authority->host, authority->port.value_or(0)};
  return fail("bad_address", fmt::format("{} is not an address: {}; write it like game.example:7777, or give one part",
                                         quoted_text(text), authority.error()));
}

std::string ascii_lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

std::string host_and_port(std::string_view host, std::uint16_t port) {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::optional<std::string> percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i];
      continue;
    }
    const auto byte = from_hex(text.substr(i + 1, 2));
    if (!byte || byte->empty()) return std::nullopt;
    decoded += as_text(*byte);
    i += 2;
  }
  return decoded;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    encoded += is_unreserved(letter) ? std::string(1, letter) : fmt::format("%{:02X}", letter & 0xff);
  }
  return encoded;
}

}  // namespace tickline::io
