#include "io/http/origins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/bytes.hpp"
#include "io/http/url.hpp"

namespace tickline::io {
namespace {

constexpr std::string_view separator = "://";

/// As a browser writes it. Apps in a web view have schemes of their own, such as `capacitor://localhost`.
std::optional<std::string> normal_origin(std::string_view text) {
  std::string origin = ascii_lower_case(std::string(text));
  if (origin == "*" || origin == "null") return origin;
  const std::size_t end = origin.find(separator);
  if (end == std::string::npos || end == 0) return std::nullopt;
  const std::string scheme = origin.substr(0, end);
  const std::string_view rest = std::string_view(origin).substr(end + separator.size());
  const std::string_view wildcard = rest.starts_with("*.") ? "*." : "";
  const auto url =
      parse_url(fmt::format("{}://{}", scheme == "https" ? "https" : "http", rest.substr(wildcard.size())));
  if (!url || !url->prefix.empty() || scheme == "ws" || scheme == "wss") return std::nullopt;
  return fmt::format("{}://{}{}", scheme, wildcard, authority_of(*url));
}

bool matches(std::string_view entry, std::string_view origin) {
  const std::size_t star = entry.find('*');
  if (star == std::string_view::npos) return entry == origin;
  return origin.starts_with(entry.substr(0, star)) && origin.ends_with(entry.substr(star + 1));
}

}  // namespace

Result<AllowedOrigins> AllowedOrigins::parse(std::span<const std::string> entries) {
  AllowedOrigins allowed;
  for (const std::string& entry : entries) {
    auto origin = normal_origin(entry);
    if (!origin) {
      return fail("bad_origin", fmt::format("{} is not an origin; give a page's scheme, host and port with no path, as "
                                            "in https://game.example, https://*.game.example or http://localhost:5173",
                                            quoted_text(entry)));
    }
    allowed.entries_.push_back(*std::move(origin));
  }
  return allowed;
}

bool AllowedOrigins::contains(std::string_view origin) const {
  const std::string normal = normal_origin(origin).value_or("");
  return entries_.empty() || std::ranges::any_of(entries_, [&](const auto& entry) { return matches(entry, normal); });
}

bool is_origin_of(std::string_view origin, std::string_view host_header) {
  const auto normal = normal_origin(origin);
  if (!normal || !normal->starts_with("http")) return false;
  // The page's own scheme, since a proxy may have ended TLS.
  return normal == normal_origin(normal->substr(0, normal->find(separator) + separator.size()).append(host_header));
}

}  // namespace tickline::io
