#include "io/tls/issue.hpp"

#include <gnutls/crypto.h>

#include <array>

#include "io/http/client_address.hpp"
#include "io/tls/pem.hpp"

namespace tickline::io {
namespace {

/// Keeps the first failure of a series of GnuTLS calls. They refuse a null handle, so the series may run on.
struct Steps {
  void operator()(int result) { status = status < 0 ? status : result; }
  int status = 0;
};

int add_name(gnutls_x509_crt_t certificate, const std::string& name) {
  const auto add = [certificate](gnutls_x509_subject_alt_name_t kind, const void* data, std::size_t size) {
    return gnutls_x509_crt_set_subject_alt_name(certificate, kind, data, static_cast<unsigned>(size),
                                                GNUTLS_FSAN_APPEND);
  };
  const auto address = IpAddress::parse(name);
  if (!address) return add(GNUTLS_SAN_DNSNAME, name.data(), name.size());
  const auto bytes = std::span(address->bytes).last(address->is_v4() ? 4 : 16);
  return add(GNUTLS_SAN_IPADDRESS, bytes.data(), bytes.size());
}

void describe(gnutls_x509_crt_t certificate, const CertificateOrder& order, Steps& step) {
  std::array<std::uint8_t, 16> serial{};
  step(gnutls_rnd(GNUTLS_RND_NONCE, serial.data(), serial.size()));
  serial[0] = 1;  // Positive, and with no leading zero.
  step(gnutls_x509_crt_set_version(certificate, 3));
  step(gnutls_x509_crt_set_serial(certificate, serial.data(), serial.size()));
  step(gnutls_x509_crt_set_activation_time(certificate, WallTime::clock::to_time_t(order.valid_from)));
  step(gnutls_x509_crt_set_expiration_time(certificate, WallTime::clock::to_time_t(order.expires_at)));
  step(gnutls_x509_crt_set_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 0, order.subject.data(),
                                     static_cast<unsigned>(order.subject.size())));
  for (const std::string& name : order.names) step(add_name(certificate, name));
  step(gnutls_x509_crt_set_basic_constraints(certificate, order.authority ? 1 : 0, -1));
  step(gnutls_x509_crt_set_key_usage(certificate,
                                     order.authority ? GNUTLS_KEY_KEY_CERT_SIGN : GNUTLS_KEY_DIGITAL_SIGNATURE));
  if (!order.authority) step(gnutls_x509_crt_set_key_purpose_oid(certificate, GNUTLS_KP_TLS_WWW_SERVER, 0));
}

Result<> sign(gnutls_x509_crt_t certificate, const PemPair& issuer, Steps& step) {
  const PemText text(issuer.certificate + issuer.key, "the issuer");
  const auto certificates = text.certificates();
  if (!certificates) return std::unexpected(certificates.error());
  const auto key = text.key();
  if (!key) return std::unexpected(key.error());
  step(gnutls_x509_crt_sign2(certificate, certificates->front().get(), key->get(), GNUTLS_DIG_SHA256, 0));
  return {};
}

std::string take_text(gnutls_datum_t data) {
  const std::unique_ptr<unsigned char, gnutls_free_function> owned(data.data, gnutls_free);
  return {data.data, data.data + data.size};
}

}  // namespace

Result<PemPair> issue_certificate(const CertificateOrder& order, const PemPair* issuer) {
  Steps step;
  gnutls_x509_privkey_t key = nullptr;
  step(gnutls_x509_privkey_init(&key));
  const PrivateKey owned_key(key);
  gnutls_x509_crt_t certificate = nullptr;
  step(gnutls_x509_crt_init(&certificate));
  const Certificate owned_certificate(certificate);

  step(gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0));
  step(gnutls_x509_crt_set_key(certificate, key));
  describe(certificate, order, step);
  if (issuer == nullptr) {
    step(gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0));
  } else if (const auto done = sign(certificate, *issuer, step); !done) {
    return std::unexpected(done.error());
  }

  gnutls_datum_t certificate_text{};
  gnutls_datum_t key_text{};
  step(gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &certificate_text));
  step(gnutls_x509_privkey_export2_pkcs8(key, GNUTLS_X509_FMT_PEM, nullptr, GNUTLS_PKCS_PLAIN, &key_text));
  PemPair pair{take_text(certificate_text), take_text(key_text)};
  if (step.status < 0)
    return fail("tls_error", std::string("can't make a certificate: ") + gnutls_strerror(step.status));
  return pair;
}

Result<PemPair> issue_self_signed(WallTime now) {
  const WallTime start = now - std::chrono::hours(1);
  return issue_certificate({.subject = "Tickline",
                            .names = {"localhost"},
                            .valid_from = start,
                            .expires_at = start + std::chrono::days(13)});
}

}  // namespace tickline::io
