#pragma once

#include <optional>

#include "io/tls/credentials.hpp"

struct gnutls_session_int;

namespace tickline::io {

/// What a client takes as proof of a server. There is no way to take none.
class Trust {
 public:
  /// A chain to one of the authorities in a PEM file, and the host's name. An empty path is the system's authorities,
  /// which are read once for the process, on first use.
  static Result<std::shared_ptr<const Trust>> by_chain(const std::filesystem::path& authorities = {});
  /// A certificate with one of these hashes, whatever its name.
  static std::shared_ptr<const Trust> by_pin(std::vector<CertificateHash> hashes);

  /// For `gnutls_credentials_set`.
  gnutls_certificate_credentials_st* native() const { return native_.get(); }
  /// Call it from the session's verify function, and end the handshake on an error, whose code is `bad_certificate`.
  Result<> verify(gnutls_session_int* session, const std::string& host) const;

 private:
  std::shared_ptr<gnutls_certificate_credentials_st> native_;
  std::optional<std::vector<CertificateHash>> pins_;
};

}  // namespace tickline::io
