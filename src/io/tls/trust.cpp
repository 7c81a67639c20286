#include "io/tls/trust.hpp"

#include <fmt/core.h>
#include <gnutls/crypto.h>

#include <algorithm>

#include "io/tls/pem.hpp"

namespace tickline::io {
namespace {

using Native = Result<std::shared_ptr<gnutls_certificate_credentials_st>>;

Native system_authorities() {
  Native native = allocate_credentials();
  if (native && gnutls_certificate_set_x509_system_trust(native->get()) <= 0) {
    return fail("no_authorities",
                "this machine has no list of certificate authorities; install ca-certificates, or name a file of them");
  }
  return native;
}

Native authorities_in(const std::filesystem::path& path) {
  const auto text = PemText::read(path);
  if (!text) return std::unexpected(text.error());
  const auto certificates = text->certificates();
  if (!certificates) return std::unexpected(certificates.error());
  Native native = allocate_credentials();
  if (!native) return native;
  for (const Certificate& certificate : *certificates) {
    gnutls_x509_crt_t each = certificate.get();
    if (const int status = gnutls_certificate_set_x509_trust(native->get(), &each, 1); status < 0) {
      return fail("tls_error", fmt::format("can't set up TLS: {}", gnutls_strerror(status)));
    }
  }
  return native;
}

std::string_view fault_in(unsigned status) {
  const auto has = [status](gnutls_certificate_status_t flag) { return (status & flag) != 0; };
  if (has(GNUTLS_CERT_SIGNER_NOT_FOUND)) {
    return "no known authority signed it; give the server its full chain, or the client the authority's certificate";
  }
  if (has(GNUTLS_CERT_EXPIRED)) return "it has expired; renew it, or correct this machine's clock";
  if (has(GNUTLS_CERT_NOT_ACTIVATED)) return "it is not valid yet; check this machine's clock";
  if (has(GNUTLS_CERT_UNEXPECTED_OWNER)) return "it is made out to another name; connect by that name";
  if (has(GNUTLS_CERT_PURPOSE_MISMATCH)) return "it is not meant for a server";
  if (has(GNUTLS_CERT_INSECURE_ALGORITHM)) return "it is signed with an insecure algorithm; have it issued again";
  return "its chain of signatures is not valid";
}

}  // namespace

Result<std::shared_ptr<const Trust>> Trust::by_chain(const std::filesystem::path& authorities) {
  const auto shared_system = [] {
    static const Native once = system_authorities();
    return once;
  };
  Native native = authorities.empty() ? shared_system() : authorities_in(authorities);
  if (!native) return std::unexpected(native.error());
  auto trust = std::make_shared<Trust>();
  trust->native_ = std::move(*native);
  return trust;
}

std::shared_ptr<const Trust> Trust::by_pin(std::vector<CertificateHash> hashes) {
  auto trust = std::make_shared<Trust>();
  trust->native_ = allocate_credentials().value_or(nullptr);
  trust->pins_ = std::move(hashes);
  return trust;
}

Result<> Trust::verify(gnutls_session_int* session, const std::string& host) const {
  const auto refuse = [&host](std::string_view why) {
    return fail("bad_certificate", fmt::format("the certificate of {} is refused: {}", host, why));
  };
  unsigned count = 0;
  const gnutls_datum_t* chain = gnutls_certificate_get_peers(session, &count);
  if (chain == nullptr || count == 0) return refuse("the server showed none");

  if (pins_) {
    CertificateHash hash{};
    const bool hashed = gnutls_hash_fast(GNUTLS_DIG_SHA256, chain->data, chain->size, hash.data()) >= 0;
    if (hashed && std::ranges::find(*pins_, hash) != pins_->end()) return {};
    return refuse("its hash is none of those pinned; another server may be answering on that port");
  }

  // With no name, GnuTLS would check none.
  if (host.empty()) return refuse("there is no host name to check it against");
  std::string name = host.ends_with('.') ? host.substr(0, host.size() - 1) : host;
  std::string purpose = GNUTLS_KP_TLS_WWW_SERVER;
  std::array<gnutls_typed_vdata_st, 2> wanted{{
      {GNUTLS_DT_DNS_HOSTNAME, reinterpret_cast<unsigned char*>(name.data()), 0},
      {GNUTLS_DT_KEY_PURPOSE_OID, reinterpret_cast<unsigned char*>(purpose.data()), 0},
  }};
  unsigned status = 0;
  if (const int error = gnutls_certificate_verify_peers(session, wanted.data(), wanted.size(), &status); error < 0) {
    return refuse(gnutls_strerror(error));
  }
  if (status != 0) return refuse(fault_in(status));
  return {};
}

}  // namespace tickline::io
