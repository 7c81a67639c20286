#include "io/tls/certificates.hpp"

namespace tickline::io {

std::shared_ptr<const ServerCredentials> Certificates::for_quic(std::string_view server_name, Moment now) {
  if (own_) {
    const auto& own = own_->credentials();
    if (server_name.empty() ? own->names_an_address() : own->covers(std::string(server_name))) return own;
  }
  return self_signed_->credentials(now);
}

std::vector<CertificateHash> Certificates::pins_for(const std::string& host, Moment now) {
  if (own_ && own_->credentials()->covers(host)) return {};
  std::vector<CertificateHash> pins = self_signed_->publish(now);
  // A proxy may have hidden the name that the client will dial.
  if (own_) pins.push_back(own_->credentials()->hash());
  return pins;
}

void Certificates::maintain(Moment now) {
  if (own_) own_->check(now);
  if (self_signed_) self_signed_->renew_if_due(now);
}

void Certificates::reload(Moment now) {
  if (own_) own_->reload(now);
}

}  // namespace tickline::io
