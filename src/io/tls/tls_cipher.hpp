#pragma once

#include <gnutls/gnutls.h>

#include <memory>
#include <optional>
#include <string>

#include "io/net/cipher.hpp"
#include "io/tls/pem.hpp"
#include "io/tls/trust.hpp"

namespace tickline::io {

/// One end of TLS 1.2 or 1.3 for HTTP/1.1. The handshake advances inside `open`.
class TlsCipher final : public Cipher {
 public:
  /// The first byte that a TLS client sends, and no HTTP client.
  static constexpr std::uint8_t first_byte = 0x16;

  explicit TlsCipher(std::shared_ptr<const ServerCredentials> credentials);
  /// A client, whose hello is in `wire` at once.
  TlsCipher(std::shared_ptr<const Trust> trust, std::string host);
  TlsCipher(const TlsCipher&) = delete;
  TlsCipher& operator=(const TlsCipher&) = delete;

  std::size_t open(Bytes received, std::span<std::uint8_t> space) override;
  void seal(Bytes plain) override;
  void finish() override;

  /// Why it ended, unless the peer said farewell. The code is `bad_certificate` or `tls_failed`.
  const std::optional<Error>& failure() const { return failure_; }

 private:
  bool start(unsigned role, gnutls_certificate_credentials_t credentials);
  bool may_go_on();
  void shake_hands();
  void end_with(int status);
  void refuse_plain_http(std::string_view answer);

  static ssize_t pull(void* self, void* space, std::size_t size);
  static ssize_t push(void* self, const void* bytes, std::size_t size);
  static int verify(gnutls_session_t session);

  std::shared_ptr<const ServerCredentials> credentials_;
  std::shared_ptr<const Trust> trust_;
  std::string host_;
  std::unique_ptr<gnutls_session_int, ReleaseWith<gnutls_deinit>> session_;
  Bytes input_;
  int idle_calls_ = 0;
  bool heard_ = false;
  bool finished_ = false;
  std::optional<Error> failure_;
};

}  // namespace tickline::io
