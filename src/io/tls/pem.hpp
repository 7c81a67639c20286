#pragma once

#include <gnutls/x509.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <tickline/error.hpp>
#include <vector>

namespace tickline::io {

template <auto release>
struct ReleaseWith {
  void operator()(auto* handle) const { release(handle); }
};

using Certificate = std::unique_ptr<gnutls_x509_crt_int, ReleaseWith<gnutls_x509_crt_deinit>>;
using PrivateKey = std::unique_ptr<gnutls_x509_privkey_int, ReleaseWith<gnutls_x509_privkey_deinit>>;

/// The certificates and keys in a text. Whatever else it holds is skipped.
class PemText {
 public:
  /// `name` stands for the text in errors.
  PemText(std::string_view text, std::string name);
  /// In any encoding that `read_text_file` takes, up to 4 MB.
  static Result<PemText> read(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  bool has_certificate() const { return !certificates_.empty(); }
  bool has_key() const { return !key_.empty(); }

  /// At least one, in the order written.
  Result<std::vector<Certificate>> certificates() const;
  /// The first.
  Result<PrivateKey> key() const;

 private:
  std::string name_;
  std::vector<std::string> certificates_;
  std::string key_;
};

}  // namespace tickline::io
