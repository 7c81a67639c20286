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
struct gnutls_x509_crt_int;

namespace tickline::io {

class PemText;

/// SHA-256 of a certificate in DER.
using CertificateHash = std::array<std::uint8_t, 32>;
using WallTime = std::chrono::system_clock::time_point;

/// A certificate with its key. A TLS session keeps a share for as long as it lives, so a reload drops nobody.
class ServerCredentials {
 public:
  /// ECDSA P-256, valid from an hour before `now` for 13 days, as browsers require of a pinned certificate.
  static Result<std::shared_ptr<const ServerCredentials>> self_signed(WallTime now);
  /// From PEM files, which may be one file: the chain, in any order, and its key. It must be valid at `now`.
  static Result<std::shared_ptr<const ServerCredentials>> load(const std::filesystem::path& chain,
                                                               const std::filesystem::path& key,
                                                               WallTime now = WallTime::clock::now());
  /// As `load`, whatever its dates.
  static Result<std::shared_ptr<const ServerCredentials>> from_pem(const PemText& chain, const PemText& key);

  gnutls_certificate_credentials_st* native() const { return native_.get(); }
  const CertificateHash& hash() const { return hash_; }
  WallTime valid_from() const { return valid_from_; }
  WallTime expires_at() const { return expires_at_; }
  /// Whether it is made out to this host name or address.
  bool covers(const std::string& host) const;
  /// Whether one of its names is an IP address.
  bool names_an_address() const;

 private:
  std::shared_ptr<gnutls_certificate_credentials_st> native_;
  std::shared_ptr<gnutls_x509_crt_int> own_;
  CertificateHash hash_{};
  WallTime valid_from_;
  WallTime expires_at_;
};

/// Credentials with nothing in them yet.
Result<std::shared_ptr<gnutls_certificate_credentials_st>> allocate_credentials();

/// As in `2031-05-04 17:20 UTC`.
std::string date_text(WallTime time);

}  // namespace tickline::io
