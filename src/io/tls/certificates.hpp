#pragma once

#include <optional>

#include "io/tls/certificate_files.hpp"
#include "io/tls/self_signed.hpp"

namespace tickline::io {

/// A server's certificates. QUIC shows the operator's to a client that dials a name it covers, and a self-signed one
/// to the rest, who pin it. So `localhost` and a bare address keep working beside a certificate for a domain.
class Certificates {
 public:
  /// QUIC needs `self_signed`, and HTTPS `own`.
  Certificates(std::optional<CertificateFiles> own, std::optional<SelfSigned> self_signed)
      : own_(std::move(own)), self_signed_(std::move(self_signed)) {}

  bool has_own() const { return own_.has_value(); }
  std::shared_ptr<const ServerCredentials> for_https() const { return own_->credentials(); }
  /// A client that dials an address sends no name.
  std::shared_ptr<const ServerCredentials> for_quic(std::string_view server_name, Moment now);
  /// What a QUIC client that will dial `host` pins. Empty if it is to verify the chain and the name.
  std::vector<CertificateHash> pins_for(const std::string& host, Moment now);

  /// Renews and reloads. Call it about once a second.
  void maintain(Moment now);
  void reload(Moment now);

 private:
  std::optional<CertificateFiles> own_;
  std::optional<SelfSigned> self_signed_;
};

}  // namespace tickline::io
