#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <tickline/error.hpp>
#include <vector>

struct gnutls_certificate_credentials_st;

namespace tickline::io {

/// SHA-256 of a certificate in DER.
using CertificateHash = std::array<std::uint8_t, 32>;
using WallTime = std::chrono::system_clock::time_point;

/// A certificate with its key. A TLS session keeps a share for as long as it lives, so a reload drops nobody.
class ServerCredentials {
 public:
  /// ECDSA P-256, valid from an hour before `now` for 13 days, as browsers require of a pinned certificate.
  static Result<std::shared_ptr<const ServerCredentials>> self_signed(WallTime now);
  /// From PEM files: the chain, with the server's own certificate first, and its key.
  static Result<std::shared_ptr<const ServerCredentials>> load(const std::filesystem::path& chain,
                                                               const std::filesystem::path& key);

  gnutls_certificate_credentials_st* native() const { return native_.get(); }
  const CertificateHash& hash() const { return hash_; }
  WallTime expires_at() const { return expires_at_; }

 private:
  std::shared_ptr<gnutls_certificate_credentials_st> native_;
  CertificateHash hash_{};
  WallTime expires_at_;
};

}  // namespace tickline::io
