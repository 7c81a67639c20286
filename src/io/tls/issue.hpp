#pragma once

#include <string>
#include <tickline/error.hpp>
#include <vector>

#include "io/tls/credentials.hpp"

namespace tickline::io {

struct PemPair {
  std::string certificate;
  std::string key;
};

struct CertificateOrder {
  std::string subject;
  /// Host names and IP addresses.
  std::vector<std::string> names;
  WallTime valid_from;
  WallTime expires_at;
  /// It signs certificates, and is no server's.
  bool authority = false;
};

/// A new ECDSA P-256 key and its certificate, signed by `issuer` or else by itself.
Result<PemPair> issue_certificate(const CertificateOrder& order, const PemPair* issuer = nullptr);

/// What `ServerCredentials::self_signed` is made from.
Result<PemPair> issue_self_signed(WallTime now);

}  // namespace tickline::io
