#pragma once

#include "io/scratch_folder.hpp"
#include "io/tls/issue.hpp"
#include "io/tls/trust.hpp"

namespace tickline::io {

/// A certificate authority with one intermediate, as the public ones have.
class TestAuthority {
 public:
  TestAuthority() { folder_.write("authority.pem", root_.certificate); }

  /// The root's certificate.
  std::filesystem::path file() const { return folder_.path() / "authority.pem"; }
  std::shared_ptr<const Trust> trust() const { return Trust::by_chain(file()).value(); }
  const std::string& intermediate() const { return intermediate_.certificate; }

  /// For host names and addresses. `certificate` is the full chain.
  PemPair issue(std::vector<std::string> names, WallTime expires_at = days_on(30)) const {
    PemPair pair = issue_certificate({"server", std::move(names), days_on(-90), expires_at}, &intermediate_).value();
    pair.certificate += intermediate_.certificate;
    return pair;
  }

  /// As `issue`, ready for a server, even if it has expired.
  std::shared_ptr<const ServerCredentials> credentials(std::vector<std::string> names,
                                                       WallTime expires_at = days_on(30)) const {
    const PemPair pair = issue(std::move(names), expires_at);
    folder_.write("server.pem", pair.certificate + pair.key);
    return ServerCredentials::load(folder_.path() / "server.pem", folder_.path() / "server.pem", days_on(-89)).value();
  }

  static WallTime days_on(int days) { return WallTime::clock::now() + std::chrono::days(days); }

 private:
  ScratchFolder folder_;
  PemPair root_ = issue_certificate({folder_.path().filename(), {}, days_on(-99), days_on(999), true}).value();
  PemPair intermediate_ = issue_certificate({"intermediate", {}, days_on(-99), days_on(999), true}, &root_).value();
};

}  // namespace tickline::io
