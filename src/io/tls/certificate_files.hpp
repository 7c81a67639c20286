#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "io/tls/self_signed.hpp"

namespace tickline::io {

/// An operator's certificate and key, read again when they change. A pair that can't be used leaves the last in place.
class CertificateFiles {
 public:
  static Result<CertificateFiles> open(std::filesystem::path chain, std::filesystem::path key, CertificateLog log,
                                       Moment now);

  const std::shared_ptr<const ServerCredentials>& credentials() const { return credentials_; }

  /// Call it about once a second. It reloads once two calls in a row have seen the same change, so that a pair that is
  /// half replaced is not usually tried.
  void check(Moment now);
  /// Whether they have changed or not.
  void reload(Moment now);

 private:
  /// What is known of the two files, links followed, without reading them.
  using Stamp = std::array<std::int64_t, 8>;

  Stamp stamp() const;
  void load(Moment now);
  void warn_of_expiry(Moment now);

  std::filesystem::path chain_;
  std::filesystem::path key_;
  CertificateLog log_;
  std::shared_ptr<const ServerCredentials> credentials_;
  Stamp seen_{};
  Stamp tried_{};
  /// After a failure, which time alone may cure.
  std::optional<Duration> retry_at_;
  std::string last_failure_;
  Duration warn_at_{};
};

}  // namespace tickline::io
