#include "io/quic/tls_session.hpp"

#include <gnutls/crypto.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "io/http/client_address.hpp"
#include "io/quic/wire.hpp"

namespace tickline::io::quic {
namespace {

/// Parsed once for the process. Null if that failed.
gnutls_priority_t priorities() {
  static gnutls_priority_t parsed = [] {
    gnutls_priority_t result = nullptr;
    const int status = gnutls_priority_init(&result,
                                            "NORMAL:-VERS-ALL:+VERS-TLS1.3:%DISABLE_TLS13_COMPAT_MODE:"
                                            "-CIPHER-ALL:+AES-128-GCM:+CHACHA20-POLY1305:+AES-256-GCM:"
                                            "-GROUP-ALL:+GROUP-X25519:+GROUP-SECP256R1",
                                            nullptr);
    return status == 0 ? result : nullptr;
  }();
  return parsed;
}

/// GnuTLS ends a handshake over any other name, such as a container's with an underscore.
bool suits_sni(const std::string& host) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-' || letter == '.'; };
  return !IpAddress::parse(host) && std::ranges::all_of(host, allowed);
}

}  // namespace

std::unique_ptr<TlsSession> TlsSession::for_server(const CredentialsSource& source) {
  std::unique_ptr<TlsSession> tls(new TlsSession);
  tls->source_ = &source;
  if (!tls->start(GNUTLS_SERVER, {native_protocol, http3_protocol}) ||
      ngtcp2_crypto_gnutls_configure_server_session(tls->session_) != 0) {
    return nullptr;
  }
  gnutls_handshake_set_post_client_hello_function(tls->session_, choose_credentials);
  gnutls_handshake_set_hook_function(tls->session_, GNUTLS_HANDSHAKE_CLIENT_HELLO, GNUTLS_HOOK_POST,
                                     [](gnutls_session_t session, unsigned, unsigned, unsigned, const gnutls_datum_t*) {
                                       return require_parameters(session);
                                     });
  return tls;
}

std::unique_ptr<TlsSession> TlsSession::for_client(std::shared_ptr<const Trust> trust, std::string host,
                                                   std::string_view protocol) {
  std::unique_ptr<TlsSession> tls(new TlsSession);
  if (!tls->start(GNUTLS_CLIENT | GNUTLS_KEY_SHARE_TOP, {protocol}) ||
      ngtcp2_crypto_gnutls_configure_client_session(tls->session_) != 0 ||
      gnutls_credentials_set(tls->session_, GNUTLS_CRD_CERTIFICATE, trust->native()) != 0) {
    return nullptr;
  }
  if (suits_sni(host) && gnutls_server_name_set(tls->session_, GNUTLS_NAME_DNS, host.data(), host.size()) != 0) {
    return nullptr;
  }
  tls->trust_ = std::move(trust);
  tls->host_ = std::move(host);
  gnutls_session_set_verify_function(tls->session_, verify_server);
  return tls;
}

TlsSession::~TlsSession() {
  if (session_ != nullptr) gnutls_deinit(session_);
}

bool TlsSession::start(unsigned role, std::initializer_list<std::string_view> protocols) {
  if (priorities() == nullptr || gnutls_init(&session_, role | GNUTLS_NO_TICKETS) != 0) return false;
  reference_ = {[](ngtcp2_crypto_conn_ref* self) { return static_cast<TlsSession*>(self->user_data)->conn_; }, this};
  gnutls_session_set_ptr(session_, &reference_);
  std::vector<gnutls_datum_t> names;
  for (const std::string_view name : protocols) {
    names.push_back({vector_of(as_bytes(name)).base, static_cast<unsigned>(name.size())});
  }
  return gnutls_priority_set(session_, priorities()) == 0 &&
         gnutls_alpn_set_protocols(session_, names.data(), static_cast<unsigned>(names.size()),
                                   GNUTLS_ALPN_MANDATORY) == 0;
}

void TlsSession::attach(ngtcp2_conn* conn) {
  conn_ = conn;
  ngtcp2_conn_set_tls_native_handle(conn, session_);
}

std::string_view TlsSession::protocol() const {
  gnutls_datum_t name{};
  return gnutls_alpn_get_selected_protocol(session_, &name) == 0 ? as_text({name.data, name.size}) : "";
}

TlsSession& TlsSession::owner_of(gnutls_session_t session) {
  return *static_cast<TlsSession*>(static_cast<ngtcp2_crypto_conn_ref*>(gnutls_session_get_ptr(session))->user_data);
}

int TlsSession::choose_credentials(gnutls_session_t session) {
  TlsSession& tls = owner_of(session);
  // After a HelloRetryRequest this runs again.
  if (tls.credentials_) return 0;
  std::array<char, 256> name{};
  std::size_t size = name.size();
  unsigned type = 0;
  if (gnutls_server_name_get(session, name.data(), &size, &type, 0) != 0) size = 0;
  tls.credentials_ = (*tls.source_)({name.data(), size});
  if (!tls.credentials_) return GNUTLS_E_INSUFFICIENT_CREDENTIALS;
  return gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, tls.credentials_->native());
}

// GnuTLS goes on without the peer's transport parameters, and ngtcp2 0.12 then aborts.
int TlsSession::require_parameters(gnutls_session_t session) {
  return ngtcp2_conn_get_remote_transport_params(owner_of(session).conn_) != nullptr ? 0 : GNUTLS_E_MISSING_EXTENSION;
}

int TlsSession::verify_server(gnutls_session_t session) {
  TlsSession& tls = owner_of(session);
  const Result<> verified = tls.trust_->verify(session, tls.host_);
  if (verified) return require_parameters(session);
  tls.refusal_ = verified.error().message;
  return GNUTLS_E_CERTIFICATE_ERROR;
}

void randomize(std::span<std::uint8_t> bytes) {
  // Going on with bytes that can be guessed would be worse.
  if (gnutls_rnd(GNUTLS_RND_RANDOM, bytes.data(), bytes.size()) != 0) std::abort();
}

ngtcp2_cid random_id(std::size_t size) {
  ngtcp2_cid id{.datalen = size};
  randomize({id.data, size});
  return id;
}

}  // namespace tickline::io::quic
