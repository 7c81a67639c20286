#include "io/tls/credentials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "io/text/file_error.hpp"
#include "io/tls/issue.hpp"
#include "io/tls/pem.hpp"

namespace tickline::io {
namespace {

using Shared = std::shared_ptr<const ServerCredentials>;

constexpr std::size_t max_chain_length = 16;

bool certifies(const Certificate& certificate, const PrivateKey& key) {
  const auto id_of = [](auto get, const auto& handle) {
    CertificateHash id{};
    std::size_t size = id.size();
    get(handle.get(), GNUTLS_KEYID_USE_SHA256, id.data(), &size);
    return id;
  };
  return id_of(gnutls_x509_crt_get_key_id, certificate) == id_of(gnutls_x509_privkey_get_key_id, key);
}

/// Each certificate is followed by its issuer's. One that is no link of the chain is left out.
std::vector<gnutls_x509_crt_t> chain_from(gnutls_x509_crt_t own, const std::vector<Certificate>& certificates) {
  std::vector<gnutls_x509_crt_t> chain{own};
  const auto is_next = [&chain](const Certificate& candidate) {
    const auto same = [&](gnutls_x509_crt_t link) { return gnutls_x509_crt_equals(link, candidate.get()) != 0; };
    return gnutls_x509_crt_check_issuer(chain.back(), candidate.get()) != 0 && std::ranges::none_of(chain, same);
  };
  while (chain.size() < max_chain_length) {
    const auto next = std::ranges::find_if(certificates, is_next);
    if (next == certificates.end()) break;
    chain.push_back(next->get());
  }
  return chain;
}

// A certificate may last until the year 9999, and the clock's nanoseconds only until 2262.
WallTime wall_time(std::time_t seconds) {
  return WallTime::clock::from_time_t(std::clamp<std::time_t>(seconds, 0, WallTime::clock::to_time_t(WallTime::max())));
}

}  // namespace

Result<Shared> ServerCredentials::self_signed(WallTime now) {
  const auto pair = issue_self_signed(now);
  if (!pair) return std::unexpected(pair.error());
  const PemText text(pair->certificate + pair->key, "the self-signed certificate");
  return from_pem(text, text);
}

Result<Shared> ServerCredentials::load(const std::filesystem::path& chain, const std::filesystem::path& key,
                                       WallTime now) {
  const auto chain_text = PemText::read(chain);
  if (!chain_text) return std::unexpected(chain_text.error());
  const auto key_text = PemText::read(key);
  if (!key_text) return std::unexpected(key_text.error());
  auto loaded = from_pem(*chain_text, *key_text);
  if (loaded && now >= (*loaded)->expires_at()) {
    return file_error("certificate_expired", chain_text->name(), 0,
                      fmt::format("the certificate expired on {}; renew it, or correct this machine's clock",
                                  date_text((*loaded)->expires_at())));
  }
  if (loaded && now < (*loaded)->valid_from()) {
    return file_error("certificate_not_yet_valid", chain_text->name(), 0,
                      fmt::format("the certificate is not valid before {}; wait, or correct this machine's clock",
                                  date_text((*loaded)->valid_from())));
  }
  return loaded;
}

Result<Shared> ServerCredentials::from_pem(const PemText& chain, const PemText& key) {
  if (!chain.has_certificate() && chain.has_key() && key.has_certificate()) {
    return fail("files_swapped",
                fmt::format("{} holds the key and {} the certificate; swap them", chain.name(), key.name()));
  }
  auto certificates = chain.certificates();
  if (!certificates) return std::unexpected(certificates.error());
  const auto secret = key.key();
  if (!secret) return std::unexpected(secret.error());
  const auto own = std::ranges::find_if(*certificates, [&](const auto& each) { return certifies(each, *secret); });
  if (own == certificates->end()) {
    return fail("key_mismatch", fmt::format("the key in {} does not belong to any certificate in {}; name the key "
                                            "that the certificate was issued for",
                                            key.name(), chain.name()));
  }

  auto native = allocate_credentials();
  if (!native) return std::unexpected(native.error());
  auto links = chain_from(own->get(), *certificates);
  const int status =
      gnutls_certificate_set_x509_key(native->get(), links.data(), static_cast<int>(links.size()), secret->get());
  if (status < 0) {
    return file_error("tls_error", chain.name(), 0,
                      fmt::format("the certificate can't be used: {}", gnutls_strerror(status)));
  }
  auto made = std::make_shared<ServerCredentials>();
  made->native_ = std::move(*native);
  std::size_t size = made->hash_.size();
  gnutls_x509_crt_get_fingerprint(own->get(), GNUTLS_DIG_SHA256, made->hash_.data(), &size);
  made->valid_from_ = wall_time(gnutls_x509_crt_get_activation_time(own->get()));
  made->expires_at_ = wall_time(gnutls_x509_crt_get_expiration_time(own->get()));
  made->own_ = std::move(*own);
  return made;
}

bool ServerCredentials::covers(const std::string& host) const {
  return gnutls_x509_crt_check_hostname(own_.get(), host.c_str()) != 0;
}

bool ServerCredentials::names_an_address() const {
  for (unsigned index = 0;; ++index) {
    std::array<char, 16> name{};
    std::size_t size = name.size();
    const int kind = gnutls_x509_crt_get_subject_alt_name(own_.get(), index, name.data(), &size, nullptr);
    if (kind == GNUTLS_SAN_IPADDRESS) return true;
    if (kind < 0 && kind != GNUTLS_E_SHORT_MEMORY_BUFFER) return false;
  }
}

Result<std::shared_ptr<gnutls_certificate_credentials_st>> allocate_credentials() {
  gnutls_certificate_credentials_t made = nullptr;
  if (const int status = gnutls_certificate_allocate_credentials(&made); status < 0) {
    return fail("tls_error", fmt::format("can't set up TLS: {}", gnutls_strerror(status)));
  }
  return std::shared_ptr<gnutls_certificate_credentials_st>(made, gnutls_certificate_free_credentials);
}

std::string date_text(WallTime time) {
  const std::time_t seconds = WallTime::clock::to_time_t(time);
  std::tm parts{};
  if (gmtime_r(&seconds, &parts) == nullptr) return "an unknown date";
  return fmt::format("{}-{:02}-{:02} {:02}:{:02} UTC", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                     parts.tm_hour, parts.tm_min);
}

}  // namespace tickline::io
