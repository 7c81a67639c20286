#include "io/tls/tls_cipher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "io/http/client_address.hpp"

namespace tickline::io {
namespace {

/// Calls in a row that take no input. More would be a loop that holds up every tick.
constexpr int max_idle_calls = 16;

/// The system's policy, less the versions that RFC 8996 retires. Null if that fails.
gnutls_priority_t shared_priorities() {
  static auto* const priorities = [] {
    gnutls_priority_t made = nullptr;
    const int status =
        gnutls_priority_init2(&made, "-VERS-TLS1.0:-VERS-TLS1.1", nullptr, GNUTLS_PRIORITY_INIT_DEF_APPEND);
    return status < 0 ? nullptr : made;
  }();
  return priorities;
}

}  // namespace

TlsCipher::TlsCipher(std::shared_ptr<const ServerCredentials> credentials) : credentials_(std::move(credentials)) {
  start(GNUTLS_SERVER, credentials_->native());
}

TlsCipher::TlsCipher(std::shared_ptr<const Trust> trust, std::string host)
    : trust_(std::move(trust)), host_(std::move(host)) {
  if (!start(GNUTLS_CLIENT, trust_->native())) return;
  gnutls_session_set_verify_function(session_.get(), verify);
  // RFC 6066 allows neither an address nor a dot at the end.
  if (!IpAddress::parse(host_)) {
    gnutls_server_name_set(session_.get(), GNUTLS_NAME_DNS, host_.data(), host_.find_last_not_of('.') + 1);
  }
  shake_hands();
}

bool TlsCipher::start(unsigned role, gnutls_certificate_credentials_t credentials) {
  gnutls_session_t session = nullptr;
  int status = gnutls_init(&session, role | GNUTLS_NONBLOCK | GNUTLS_NO_TICKETS);
  if (status >= 0) session_.reset(session);
  if (shared_priorities() == nullptr) status = GNUTLS_E_NO_PRIORITIES_WERE_SET;
  if (status >= 0) status = gnutls_priority_set(session, shared_priorities());
  if (status >= 0) status = gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
  if (status < 0) {
    ended = true;
    failure_ = Error{"tls_failed", fmt::format("can't set up TLS: {}", gnutls_strerror(status))};
    return false;
  }
  std::string name = "http/1.1";
  const gnutls_datum_t protocol{reinterpret_cast<unsigned char*>(name.data()), static_cast<unsigned>(name.size())};
  gnutls_alpn_set_protocols(session, &protocol, 1, 0);
  // The socket's owner keeps the time.
  gnutls_handshake_set_timeout(session, 0);
  gnutls_transport_set_ptr(session, this);
  gnutls_transport_set_pull_function(session, pull);
  gnutls_transport_set_push_function(session, push);
  return true;
}

std::size_t TlsCipher::open(Bytes received, std::span<std::uint8_t> space) {
  if (!std::exchange(heard_, true) && trust_ && as_text(received).starts_with("HTTP/")) {
    refuse_plain_http(as_text(received));
  }
  input_ = received;
  idle_calls_ = 0;
  while (!established && !input_.empty() && may_go_on()) shake_hands();
  std::size_t size = 0;
  // To the last whole record, since bytes left inside GnuTLS would make no event on the socket.
  while (established && (!input_.empty() || gnutls_record_check_pending(session_.get()) > 0) && may_go_on()) {
    const ssize_t result = gnutls_record_recv(session_.get(), space.data() + size, space.size() - size);
    if (result > 0) {
      size += static_cast<std::size_t>(result);
    } else if (result != GNUTLS_E_AGAIN) {
      // A request to renegotiate ends it too, as that would cost a signature in the middle of a tick.
      end_with(static_cast<int>(result));
    }
  }
  input_ = {};
  return size;
}

bool TlsCipher::may_go_on() {
  ++idle_calls_;
  if (!ended && idle_calls_ > max_idle_calls) end_with(GNUTLS_E_UNEXPECTED_PACKET);
  return !ended;
}

void TlsCipher::shake_hands() {
  const int status = gnutls_handshake(session_.get());
  established = status == 0;
  if (status < 0 && gnutls_error_is_fatal(status) != 0) end_with(status);
}

void TlsCipher::seal(Bytes plain) {
  while (!plain.empty() && !finished_) {
    const ssize_t result = gnutls_record_send(session_.get(), plain.data(), plain.size());
    if (result <= 0) {
      end_with(static_cast<int>(result));
      return;
    }
    plain = plain.subspan(static_cast<std::size_t>(result));
  }
}

void TlsCipher::finish() {
  if (!std::exchange(finished_, true)) gnutls_bye(session_.get(), GNUTLS_SHUT_WR);
}

void TlsCipher::end_with(int status) {
  ended = true;
  if (status == 0) return;
  finished_ = true;
  gnutls_alert_send_appropriate(session_.get(), status);
  if (failure_) return;
  const char* alert =
      status == GNUTLS_E_FATAL_ALERT_RECEIVED ? gnutls_alert_get_name(gnutls_alert_get(session_.get())) : nullptr;
  failure_ = Error{"tls_failed", fmt::format("TLS failed: {}", alert != nullptr ? alert : gnutls_strerror(status))};
}

void TlsCipher::refuse_plain_http(std::string_view answer) {
  // A server that is at its limits spends no handshake on saying so.
  const bool busy = answer.starts_with("HTTP/1.1 429") || answer.starts_with("HTTP/1.1 503");
  ended = true;
  failure_ = Error{"tls_failed", busy ? "it has too many connections, in all or from this address; try again later"
                                      : "it answered without TLS; use its http:// address"};
}

ssize_t TlsCipher::pull(void* self, void* space, std::size_t size) {
  auto& cipher = *static_cast<TlsCipher*>(self);
  if (cipher.input_.empty()) {
    gnutls_transport_set_errno(cipher.session_.get(), EAGAIN);
    return -1;
  }
  const Bytes taken = cipher.input_.first(std::min(size, cipher.input_.size()));
  std::ranges::copy(taken, static_cast<std::uint8_t*>(space));
  cipher.input_ = cipher.input_.subspan(taken.size());
  cipher.idle_calls_ = 0;
  return std::ssize(taken);
}

ssize_t TlsCipher::push(void* self, const void* bytes, std::size_t size) {
  Buffer& output = static_cast<TlsCipher*>(self)->wire;
  const auto* first = static_cast<const std::uint8_t*>(bytes);
  output.insert(output.end(), first, first + size);
  return static_cast<ssize_t>(size);
}

int TlsCipher::verify(gnutls_session_t session) {
  auto& cipher = *static_cast<TlsCipher*>(gnutls_transport_get_ptr(session));
  const auto verified = cipher.trust_->verify(session, cipher.host_);
  if (verified) return 0;
  cipher.failure_ = verified.error();
  return GNUTLS_E_CERTIFICATE_ERROR;
}

}  // namespace tickline::io
