#pragma once

#include <array>

#include "base/token_bucket.hpp"
#include "io/quic/connection.hpp"

namespace tickline::io::quic {

/// Answers packets that belong to no connection, without remembering them. No answer is larger than its cause.
class StatelessReplies {
 public:
  /// Reset tokens come from the credentials' key, the machine's name and the port, so they outlast a restart.
  StatelessReplies(SendBatch& batch, const ServerCredentials* credentials, std::uint16_t port);

  /// Asks the client to show that it can receive at its address.
  void send_retry(const Arrival& arrival, const ngtcp2_pkt_hd& header, TimePoint now);
  static bool has_retry_token(const ngtcp2_pkt_hd& header);
  /// The client's ID before the Retry, if the token is fresh, and was made here for this address.
  std::optional<ngtcp2_cid> verify_retry_token(const Arrival& arrival, const ngtcp2_pkt_hd& header,
                                               TimePoint now) const;

  void send_refusal(const Arrival& arrival, const ngtcp2_pkt_hd& header, std::uint64_t code, std::string_view reason);
  void send_versions(const Arrival& arrival, const ngtcp2_version_cid& ids, TimePoint now);
  void send_reset(const Arrival& arrival, Bytes id, TimePoint now);
  void make_reset_token(const ngtcp2_cid& id, ResetToken token) const;

 private:
  using Secret = std::array<std::uint8_t, 32>;

  void send(const Arrival& arrival, ngtcp2_ssize size);

  SendBatch& batch_;
  Secret retry_secret_{};
  Secret reset_secret_{};
  TokenBucket notices_{limits::notices_per_second, limits::notices_per_second, {}};
};

}  // namespace tickline::io::quic
