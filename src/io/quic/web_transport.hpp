#pragma once

#include <expected>
#include <map>
#include <optional>

#include "io/http/message.hpp"
#include "io/quic/wire.hpp"

namespace tickline::io::quic {

/// From RFC 9114 and RFC 9204.
enum class Http3Code : std::uint64_t {
  no_error = 0x100,
  stream_creation = 0x103,
  closed_critical_stream = 0x104,
  frame_unexpected = 0x105,
  frame_error = 0x106,
  excessive_load = 0x107,
  id_error = 0x108,
  missing_settings = 0x10a,
  request_incomplete = 0x10d,
  message_error = 0x10e,
  decompression_failed = 0x200,
};

struct Http3Error {
  Http3Code code;
  std::string_view reason;
};

/// Reads a client's HTTP/3 streams, as far as one WebTransport session with one stream needs. It has no socket.
class WebTransportParser {
 public:
  struct Progress {
    /// Given once. `:protocol` is among its headers, and `:authority` is there as `host`.
    std::optional<HttpRequest> request;
    /// More of the reliable lane. Valid until the next call.
    Bytes lane;
    /// The client has ended the session or the lane.
    bool ended = false;
  };

  /// The next bytes of one of the client's streams. An error ends the connection.
  std::expected<Progress, Http3Error> feed(std::int64_t stream, Bytes bytes, bool last);

  std::optional<std::int64_t> request_stream() const { return request_stream_; }
  std::optional<std::int64_t> lane_stream() const { return lane_stream_; }

  /// What the session's datagrams start with. Only after the request.
  std::uint64_t datagram_prefix() const { return static_cast<std::uint64_t>(*request_stream_) / 4; }
  /// The packet in a datagram, if that belongs to the session.
  std::optional<Bytes> unwrap(Bytes datagram) const;

 private:
  enum class Role : std::uint8_t { unknown, before_settings, control, qpack, before_headers, session, lane, ignored };
  struct Stream {
    Role role = Role::unknown;
    /// What is left of a frame that doesn't matter here.
    std::uint64_t skip = 0;
    Buffer held;
  };
  /// Whether it got further; otherwise more bytes are needed.
  using Step = std::expected<bool, Http3Error>;

  Step step(std::int64_t id, Stream& stream, Bytes& rest, Progress& progress);
  Step start_one_way(Stream& stream, Bytes& rest);
  Step start_two_way(std::int64_t id, Stream& stream, Bytes& rest);
  static Step read_frame(Stream& stream, Bytes& rest, Progress& progress);

  std::map<std::int64_t, Stream> streams_;
  std::optional<std::int64_t> request_stream_;
  std::optional<std::int64_t> lane_stream_;
  std::optional<std::int64_t> lane_session_;
  bool has_control_ = false;
  Buffer current_;
};

/// The start of the server's control stream, with its settings.
Buffer control_stream_preface();
Buffer response_frames(const HttpResponse& response);
/// For the request's stream, which is then finished.
Buffer close_session_frame(CloseCode code, std::string_view reason);

}  // namespace tickline::io::quic
