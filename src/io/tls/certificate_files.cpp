#include "io/tls/certificate_files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "io/text/strings.hpp"

namespace tickline::io {
namespace {

constexpr Duration retry_interval = 60s;
constexpr Duration warning_interval = 24h;
constexpr Duration longest_warning = 7 * 24h;

}  // namespace

Result<CertificateFiles> CertificateFiles::open(std::filesystem::path chain, std::filesystem::path key,
                                                CertificateLog log, Moment now) {
  CertificateFiles made;
  made.chain_ = std::move(chain);
  made.key_ = std::move(key);
  made.log_ = std::move(log);
  made.seen_ = made.tried_ = made.stamp();
  auto loaded = ServerCredentials::load(made.chain_, made.key_, now.wall);
  if (!loaded) return std::unexpected(loaded.error());
  made.credentials_ = *std::move(loaded);
  made.warn_of_expiry(now);
  return made;
}

void CertificateFiles::check(Moment now) {
  const Stamp before = std::exchange(seen_, stamp());
  if (seen_ == before && (seen_ != tried_ || (retry_at_ && now.uptime >= *retry_at_))) load(now);
  warn_of_expiry(now);
}

void CertificateFiles::reload(Moment now) {
  last_failure_.clear();
  load(now);
}

void CertificateFiles::load(Moment now) {
  tried_ = stamp();
  auto loaded = ServerCredentials::load(chain_, key_, now.wall);
  if (!loaded) {
    retry_at_ = now.uptime + retry_interval;
    if (std::exchange(last_failure_, loaded.error().message) == loaded.error().message) return;
    log_("warning: the old certificate stays in use: " + last_failure_);
    return;
  }
  retry_at_.reset();
  last_failure_.clear();
  credentials_ = *std::move(loaded);
  log_(fmt::format("reloaded the certificate {}, which expires on {}", printable(chain_.string()),
                   date_text(credentials_->expires_at())));
}

// Only the last sixth of a short life, which is past the point at which ACME clients renew.
void CertificateFiles::warn_of_expiry(Moment now) {
  const WallTime end = credentials_->expires_at();
  const Duration notice = std::min<Duration>(longest_warning, (end - credentials_->valid_from()) / 6);
  if (now.uptime < warn_at_ || now.wall < end - notice) return;
  warn_at_ = now.uptime + warning_interval;
  log_(fmt::format("warning: the certificate {} {} on {}; renew it, and the server will pick it up",
                   printable(chain_.string()), now.wall < end ? "expires" : "expired", date_text(end)));
}

CertificateFiles::Stamp CertificateFiles::stamp() const {
  Stamp both{};
  auto* next = both.begin();
  for (const auto* path : {&chain_, &key_}) {
    struct stat status = {};
    // A pipe can be read only once, so it counts as missing, and so as unchanged.
    if (stat(path->c_str(), &status) != 0 || !S_ISREG(status.st_mode)) status = {};
    const std::array<std::int64_t, 4> facts{static_cast<std::int64_t>(status.st_ino), status.st_size,
                                            status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    next = std::ranges::copy(facts, next).out;
  }
  return both;
}

}  // namespace tickline::io
