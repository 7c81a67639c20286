#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/http/origins.hpp"
#include "io/http/url.hpp"

namespace tickline {

/// How a server shows itself to the world outside its machine.
struct Exposure {
  /// Empty serves no HTTPS.
  std::filesystem::path tls_cert;
  /// Empty if the key is in `tls_cert`.
  std::filesystem::path tls_key;
  std::optional<io::Url> public_url;
  io::AllowedOrigins origins;
  bool no_quic = false;
  /// What clients are told to dial. An empty host is that of their URL, and port 0 the one listened on.
  io::ListenAddress public_quic{"", 0};
  /// Peers can't find each other here.
  bool no_meetings = false;
};

/// As `io::parse_url`, but the scheme must be written, and the host comes in lower case.
Result<io::Url> parse_public_url(std::string_view text);

/// The hosts by which clients may know this server, for `NodeConfig::names`. Empty without a public URL.
std::vector<std::string> server_names(const Exposure& exposure, const std::string& listen_host);

}  // namespace tickline
