#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/quic/ngtcp2.hpp"
#include "io/tls/trust.hpp"

namespace tickline::io::quic {

using CredentialsSource = std::function<std::shared_ptr<const ServerCredentials>(std::string_view server_name)>;

/// One connection's TLS 1.3 handshake. Each factory gives null if GnuTLS fails.
class TlsSession {
 public:
  /// The source outlives the session.
  static std::unique_ptr<TlsSession> for_server(const CredentialsSource& source);
  static std::unique_ptr<TlsSession> for_client(std::shared_ptr<const Trust> trust, std::string host,
                                                std::string_view protocol);

  TlsSession(const TlsSession&) = delete;
  TlsSession& operator=(const TlsSession&) = delete;
  ~TlsSession();

  void attach(ngtcp2_conn* conn);
  /// What ALPN agreed on, if anything.
  std::string_view protocol() const;
  /// Why the client refused the server's certificate; empty if it didn't.
  const std::string& refusal() const { return refusal_; }

 private:
  TlsSession() = default;
  bool start(unsigned role, std::initializer_list<std::string_view> protocols);
  static TlsSession& owner_of(gnutls_session_t session);
  static int choose_credentials(gnutls_session_t session);
  static int require_parameters(gnutls_session_t session);
  static int verify_server(gnutls_session_t session);

  gnutls_session_t session_ = nullptr;
  ngtcp2_crypto_conn_ref reference_{};
  ngtcp2_conn* conn_ = nullptr;
  const CredentialsSource* source_ = nullptr;
  std::shared_ptr<const ServerCredentials> credentials_;
  std::shared_ptr<const Trust> trust_;
  std::string host_;
  std::string refusal_;
};

void randomize(std::span<std::uint8_t> bytes);
ngtcp2_cid random_id(std::size_t size);

}  // namespace tickline::io::quic
