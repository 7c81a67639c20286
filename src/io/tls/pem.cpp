#include "io/tls/pem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/text/file_error.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"

namespace tickline::io {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 20;
constexpr std::string_view begin_mark = "-----BEGIN ";

// GnuTLS only reads through the pointer.
gnutls_datum_t datum_of(const std::string& text) {
  return {reinterpret_cast<unsigned char*>(const_cast<char*>(text.data())), static_cast<unsigned>(text.size())};
}

}  // namespace

PemText::PemText(std::string_view text, std::string name) : name_(std::move(name)) {
  for (std::size_t start = text.find(begin_mark); start != std::string_view::npos;) {
    const std::size_t next = text.find(begin_mark, start + 1);
    const std::string_view block = text.substr(start, next - start);
    const std::string_view label = block.substr(begin_mark.size(), block.find("-----", 1) - begin_mark.size());
    if (label == "CERTIFICATE" || label == "X509 CERTIFICATE") certificates_.emplace_back(block);
    if (label.ends_with("PRIVATE KEY") && key_.empty()) key_ = block;
    start = next;
  }
}

Result<PemText> PemText::read(const std::filesystem::path& path) {
  const auto text = read_text_file(path, max_file_bytes);
  const std::string name = printable(path.string());
  if (text) return PemText(*text, name);
  if (text.error().code.starts_with("file_")) return std::unexpected(text.error());
  return file_error("not_pem", name, 0,
                    "this is not PEM text; convert a DER file with `openssl x509 -inform der` or `openssl pkey -inform "
                    "der`, and a .pfx or .p12 file with `openssl pkcs12 -nodes`");
}

Result<std::vector<Certificate>> PemText::certificates() const {
  if (certificates_.empty()) {
    return file_error("no_certificate", name_, 0,
                      fmt::format("there is no certificate in it{}; name a PEM file with a line "
                                  "\"-----BEGIN CERTIFICATE-----\"",
                                  has_key() ? ", only a key" : ""));
  }
  std::vector<Certificate> list;
  for (const std::string& block : certificates_) {
    gnutls_x509_crt_t made = nullptr;
    int status = gnutls_x509_crt_init(&made);
    list.emplace_back(made);
    const gnutls_datum_t data = datum_of(block);
    if (status >= 0) status = gnutls_x509_crt_import(made, &data, GNUTLS_X509_FMT_PEM);
    if (status < 0) {
      return file_error("damaged_file", name_, 0,
                        fmt::format("certificate {} is damaged or cut short ({}); copy the file again", list.size(),
                                    gnutls_strerror(status)));
    }
  }
  return list;
}

Result<PrivateKey> PemText::key() const {
  if (key_.empty()) {
    return file_error("no_key", name_, 0,
                      fmt::format("there is no private key in it{}; name the key's PEM file, which has a line such as "
                                  "\"-----BEGIN PRIVATE KEY-----\"",
                                  has_certificate() ? ", only certificates" : ""));
  }
  if (key_.starts_with("-----BEGIN ENCRYPTED") || key_.contains("Proc-Type: 4,ENCRYPTED")) {
    return file_error("encrypted_key", name_, 0,
                      "the key is encrypted, and a server can't ask for its passphrase; write a plain copy with "
                      "`openssl pkey -in THIS_FILE -out NEW_FILE`, and keep that private");
  }
  gnutls_x509_privkey_t made = nullptr;
  int status = gnutls_x509_privkey_init(&made);
  PrivateKey key(made);
  const gnutls_datum_t data = datum_of(key_);
  if (status >= 0) status = gnutls_x509_privkey_import2(made, &data, GNUTLS_X509_FMT_PEM, nullptr, 0);
  if (status < 0) {
    return file_error("damaged_file", name_, 0,
                      fmt::format("the key is damaged, or is no RSA, ECDSA or EdDSA key for TLS ({}); copy it again",
                                  gnutls_strerror(status)));
  }
  return key;
}

}  // namespace tickline::io
