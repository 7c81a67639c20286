#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "io/tls/credentials.hpp"

namespace tickline::io {

/// Dates follow the wall clock, which can be set. Waits follow the uptime, which counts a machine's sleep too.
struct Moment {
  WallTime wall;
  Duration uptime{};

  static Moment now();
};

using CertificateLog = std::function<void(std::string_view line)>;

/// A self-signed certificate that renews itself. Its successor is made, and published, a week before it takes over.
class SelfSigned {
 public:
  /// Whatever the wall clock does, a handshake this soon after `publish` is shown one of those hashes.
  static constexpr Duration promise = 10s;

  /// Uses and updates the file. With an empty path, or a file that can't be used, it lives in memory.
  static Result<SelfSigned> open(std::filesystem::path file, CertificateLog log, Moment now);

  /// For a handshake.
  std::shared_ptr<const ServerCredentials> credentials(Moment now);
  /// For a client to pin.
  std::vector<CertificateHash> publish(Moment now);
  /// The other calls do this too, so that one right after a long sleep is not handed what has expired.
  void renew_if_due(Moment now);

 private:
  struct Issued {
    std::string pem;
    std::shared_ptr<const ServerCredentials> credentials;
  };

  static Result<Issued> read(std::string pem);
  static Result<Issued> issue(WallTime start);
  Result<> load();
  Result<> renew(Moment now);
  void leave_file(const Error& cause);

  std::filesystem::path file_;
  CertificateLog log_;
  Issued current_;
  Issued next_;
  /// Stands in after a jump of the clock, until the last promise has run out.
  std::shared_ptr<const ServerCredentials> held_;
  Duration held_until_{};
  Duration promised_until_{};
  Duration retry_at_{};
};

}  // namespace tickline::io
