#include "io/quic/stateless.hpp"

#include <fmt/core.h>
#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <unistd.h>

#include <algorithm>

namespace tickline::io::quic {
namespace {

/// Longer than the server's own IDs, so that the two never meet.
constexpr std::size_t retry_id_bytes = 16;
/// Long enough to pass for a packet to any client.
constexpr std::size_t reset_bytes = 43;

/// Leaves the secret as it is if the key can't be read.
void derive_from_key(const ServerCredentials& credentials, std::string_view purpose,
                     std::span<std::uint8_t, 32> secret) {
  gnutls_x509_privkey_t key = nullptr;
  if (gnutls_certificate_get_x509_key(credentials.native(), 0, &key) != 0) return;
  gnutls_datum_t exported{};
  if (gnutls_x509_privkey_export2(key, GNUTLS_X509_FMT_DER, &exported) == 0) {
    gnutls_hmac_fast(GNUTLS_MAC_SHA256, exported.data, exported.size, purpose.data(), purpose.size(), secret.data());
    gnutls_memset(exported.data, 0, exported.size);
    gnutls_free(exported.data);
  }
  gnutls_x509_privkey_deinit(key);
}

}  // namespace

StatelessReplies::StatelessReplies(SendBatch& batch, const ServerCredentials* credentials, std::uint16_t port)
    : batch_(batch) {
  randomize(retry_secret_);
  randomize(reset_secret_);
  // Servers that share a certificate must not share the secret: one would give away the tokens of another's clients.
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  if (credentials != nullptr) {
    derive_from_key(*credentials, fmt::format("tickline stateless reset {} {}", machine.data(), port), reset_secret_);
  }
}

void StatelessReplies::send_retry(const Arrival& arrival, const ngtcp2_pkt_hd& header, TimePoint now) {
  const ngtcp2_cid id = random_id(retry_id_bytes);
  const Address& client = arrival.path.remote;
  std::array<std::uint8_t, NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN> token{};
  const ngtcp2_ssize token_size =
      ngtcp2_crypto_generate_retry_token(token.data(), retry_secret_.data(), retry_secret_.size(), header.version,
                                         &client.any, client.size(), &id, &header.dcid, timestamp(now));
  if (token_size < 0) return;
  const auto space = batch_.space();
  send(arrival, ngtcp2_crypto_write_retry(space.data(), space.size(), header.version, &header.scid, &id, &header.dcid,
                                          token.data(), static_cast<std::size_t>(token_size)));
}

bool StatelessReplies::has_retry_token(const ngtcp2_pkt_hd& header) {
  return !token_of(header).empty() && token_of(header).front() == NGTCP2_CRYPTO_TOKEN_MAGIC_RETRY;
}

std::optional<ngtcp2_cid> StatelessReplies::verify_retry_token(const Arrival& arrival, const ngtcp2_pkt_hd& header,
                                                               TimePoint now) const {
  const Address& client = arrival.path.remote;
  const Bytes token = token_of(header);
  ngtcp2_cid original{};
  if (ngtcp2_crypto_verify_retry_token(&original, token.data(), token.size(), retry_secret_.data(),
                                       retry_secret_.size(), header.version, &client.any, client.size(), &header.dcid,
                                       nanoseconds(limits::retry_token_life), timestamp(now)) != 0) {
    return std::nullopt;
  }
  return original;
}

void StatelessReplies::send_refusal(const Arrival& arrival, const ngtcp2_pkt_hd& header, std::uint64_t code,
                                    std::string_view reason) {
  const Bytes text = as_bytes(shortened_reason(reason));
  const auto space = batch_.space();
  send(arrival, ngtcp2_crypto_write_connection_close(space.data(), space.size(), header.version, &header.scid,
                                                     &header.dcid, code, text.data(), text.size()));
}

void StatelessReplies::send_versions(const Arrival& arrival, const ngtcp2_version_cid& ids, TimePoint now) {
  if (arrival.bytes.size() < limits::sent_packet_bytes || !notices_.take(now)) return;
  const std::uint32_t version = NGTCP2_PROTO_VER_V1;
  const auto space = batch_.space();
  send(arrival, ngtcp2_pkt_write_version_negotiation(space.data(), space.size(), 0x40, ids.scid, ids.scidlen, ids.dcid,
                                                     ids.dcidlen, &version, 1));
}

void StatelessReplies::send_reset(const Arrival& arrival, Bytes id, TimePoint now) {
  // Always shorter than its cause, so that two servers can't keep each other going.
  const std::size_t size = std::min(reset_bytes, arrival.bytes.size() - 1);
  if (size <= ResetToken::extent + NGTCP2_MIN_STATELESS_RESET_RANDLEN || !notices_.take(now)) return;
  ngtcp2_cid unknown{};
  ngtcp2_cid_init(&unknown, id.data(), id.size());
  std::array<std::uint8_t, ResetToken::extent> token{};
  make_reset_token(unknown, token);
  std::array<std::uint8_t, reset_bytes> filler{};
  randomize(filler);
  send(arrival,
       ngtcp2_pkt_write_stateless_reset(batch_.space().data(), size, token.data(), filler.data(), size - token.size()));
}

void StatelessReplies::make_reset_token(const ngtcp2_cid& id, ResetToken token) const {
  if (ngtcp2_crypto_generate_stateless_reset_token(token.data(), reset_secret_.data(), reset_secret_.size(), &id) !=
      0) {
    randomize(token);
  }
}

void StatelessReplies::send(const Arrival& arrival, ngtcp2_ssize size) {
  if (size > 0) batch_.add(arrival.path, static_cast<std::size_t>(size));
}

}  // namespace tickline::io::quic
