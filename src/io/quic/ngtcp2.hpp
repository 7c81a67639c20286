#pragma once

// ngtcp2, with one spelling for what differs between 0.12 and 1.x.

#include <ngtcp2/ngtcp2.h>
#include <ngtcp2/ngtcp2_crypto.h>
#include <ngtcp2/ngtcp2_crypto_gnutls.h>

#include "base/bytes.hpp"
#include "base/time.hpp"

namespace tickline::io::quic {

#if NGTCP2_VERSION_NUM >= 0x010000

using CloseError = ngtcp2_ccerr;
using EncryptionLevel = ngtcp2_encryption_level;
using PathStatistics = ngtcp2_conn_info;
constexpr auto application_close = NGTCP2_CCERR_TYPE_APPLICATION;
constexpr auto transport_close = NGTCP2_CCERR_TYPE_TRANSPORT;
constexpr auto application_level = NGTCP2_ENCRYPTION_LEVEL_1RTT;

inline CloseError peer_close_error(ngtcp2_conn* conn) { return *ngtcp2_conn_get_ccerr(conn); }
inline void read_statistics(ngtcp2_conn* conn, PathStatistics& out) { ngtcp2_conn_get_conn_info(conn, &out); }
inline Bytes token_of(const ngtcp2_pkt_hd& header) { return {header.token, header.tokenlen}; }

inline void set_retry_token(ngtcp2_settings& settings, const ngtcp2_pkt_hd& header) {
  settings.token = header.token;
  settings.tokenlen = header.tokenlen;
  settings.token_type = NGTCP2_TOKEN_TYPE_RETRY;
}

inline void set_original_id(ngtcp2_transport_params& parameters, const ngtcp2_cid& id) {
  parameters.original_dcid = id;
  parameters.original_dcid_present = 1;
}

#else

using CloseError = ngtcp2_connection_close_error;
using EncryptionLevel = ngtcp2_crypto_level;
using PathStatistics = ngtcp2_conn_stat;
constexpr auto application_close = NGTCP2_CONNECTION_CLOSE_ERROR_CODE_TYPE_APPLICATION;
constexpr auto transport_close = NGTCP2_CONNECTION_CLOSE_ERROR_CODE_TYPE_TRANSPORT;
constexpr auto application_level = NGTCP2_CRYPTO_LEVEL_APPLICATION;

inline CloseError peer_close_error(ngtcp2_conn* conn) {
  CloseError error{};
  ngtcp2_conn_get_connection_close_error(conn, &error);
  return error;
}

inline void read_statistics(ngtcp2_conn* conn, PathStatistics& out) { ngtcp2_conn_get_conn_stat(conn, &out); }
inline Bytes token_of(const ngtcp2_pkt_hd& header) { return {header.token.base, header.token.len}; }
inline void set_retry_token(ngtcp2_settings& settings, const ngtcp2_pkt_hd& header) { settings.token = header.token; }
inline void set_original_id(ngtcp2_transport_params& parameters, const ngtcp2_cid& id) {
  parameters.original_dcid = id;
}

#endif

/// ngtcp2 takes bytes that it only reads through pointers that aren't const.
inline ngtcp2_vec vector_of(Bytes bytes) { return {const_cast<std::uint8_t*>(bytes.data()), bytes.size()}; }
inline Bytes bytes_of(const ngtcp2_cid& id) { return {id.data, id.datalen}; }

constexpr ngtcp2_duration nanoseconds(Duration duration) { return static_cast<ngtcp2_duration>(duration.count()); }
constexpr ngtcp2_tstamp timestamp(TimePoint time) { return nanoseconds(time.time_since_epoch()); }

}  // namespace tickline::io::quic
