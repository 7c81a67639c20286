#include "io/quic/web_transport.hpp"

#include <algorithm>
#include <cctype>

#include "io/http/url.hpp"
#include "io/quic/limits.hpp"
#include "io/quic/qpack.hpp"

namespace tickline::io::quic {
namespace {

constexpr std::uint64_t control_stream = 0x00;
constexpr std::uint64_t push_stream = 0x01;
constexpr std::uint64_t last_qpack_stream = 0x03;
constexpr std::uint64_t session_stream = 0x41;
constexpr std::uint64_t data_frame = 0x00;
constexpr std::uint64_t headers_frame = 0x01;
constexpr std::uint64_t settings_frame = 0x04;
constexpr std::uint64_t close_session_capsule = 0x2843;

std::unexpected<Http3Error> error(Http3Code code, std::string_view reason) {
  return std::unexpected(Http3Error{code, reason});
}

/// Frames and capsules have the same shape.
void append_frame(Buffer& out, std::uint64_t type, Bytes payload) {
  append_varint(out, type);
  append_varint(out, payload.size());
  out.insert(out.end(), payload.begin(), payload.end());
}

bool is_list_of_pairs(Bytes settings) {
  while (!settings.empty()) {
    if (!take_varint(settings) || !take_varint(settings)) return false;
  }
  return true;
}

std::expected<HttpRequest, Http3Error> request_in(Bytes section) {
  auto fields = decode_fields(section);
  if (!fields) return error(Http3Code::decompression_failed, "the request's headers are malformed or too large");
  HttpRequest request;
  for (auto& [name, value] : *fields) {
    if (name == ":method") {
      request.method = std::move(value);
    } else if (name == ":path") {
      const std::size_t mark = std::min(value.find('?'), value.size());
      request.path = percent_decode(value.substr(0, mark)).value_or("");
      request.query = value.substr(std::min(mark + 1, value.size()));
    } else {
      request.headers.emplace_back(name == ":authority" ? "host" : name, std::move(value));
    }
  }
  if (request.method.empty() || request.path.empty()) {
    return error(Http3Code::message_error, "the request lacks a method or a valid path");
  }
  return request;
}

}  // namespace

std::expected<WebTransportParser::Progress, Http3Error> WebTransportParser::feed(std::int64_t stream, Bytes bytes,
                                                                                 bool last) {
  Stream& state = streams_[stream];
  if (streams_.size() > limits::two_way_streams + limits::one_way_streams) {
    return error(Http3Code::excessive_load, "too many streams");
  }
  Bytes rest = bytes;
  if (!state.held.empty()) {
    current_ = std::exchange(state.held, {});
    current_.insert(current_.end(), bytes.begin(), bytes.end());
    rest = current_;
  }
  Progress progress;
  for (Step went_on = true; *went_on && !rest.empty();) {
    went_on = step(stream, state, rest, progress);
    if (!went_on) return std::unexpected(went_on.error());
  }
  state.held.assign(rest.begin(), rest.end());

  if (lane_session_ && (lane_session_ == lane_stream_ || (request_stream_ && lane_session_ != request_stream_))) {
    return error(Http3Code::id_error, "the stream names a session that doesn't exist");
  }
  if (!last || state.role == Role::ignored || state.role == Role::unknown) return progress;
  if (state.role == Role::before_headers) return error(Http3Code::request_incomplete, "the request is cut short");
  progress.ended = state.role == Role::session || state.role == Role::lane;
  if (!progress.ended) return error(Http3Code::closed_critical_stream, "a control stream was closed");
  return progress;
}

WebTransportParser::Step WebTransportParser::step(std::int64_t id, Stream& stream, Bytes& rest, Progress& progress) {
  switch (stream.role) {
    case Role::unknown:
      return (id & 2) != 0 ? start_one_way(stream, rest) : start_two_way(id, stream, rest);
    case Role::before_settings:
    case Role::control:
    case Role::before_headers:
      return read_frame(stream, rest, progress);
    case Role::lane:
      progress.lane = std::exchange(rest, {});
      return true;
    default:
      // There is no dynamic table to keep, and the one capsule that matters is followed by the stream's end.
      rest = {};
      return true;
  }
}

WebTransportParser::Step WebTransportParser::start_one_way(Stream& stream, Bytes& rest) {
  const auto type = take_varint(rest);
  if (!type) return false;
  if (*type == push_stream || (*type == control_stream && std::exchange(has_control_, true))) {
    return error(Http3Code::stream_creation, "a client may open one control stream, and no push stream");
  }
  stream.role = *type <= last_qpack_stream ? Role::qpack : Role::ignored;
  if (*type == control_stream) stream.role = Role::before_settings;
  return true;
}

WebTransportParser::Step WebTransportParser::start_two_way(std::int64_t id, Stream& stream, Bytes& rest) {
  Bytes after = rest;
  const auto type = take_varint(after);
  if (!type) return false;
  if (*type != session_stream) {
    if (request_stream_) return error(Http3Code::excessive_load, "a connection takes one request");
    request_stream_ = id;
    stream.role = Role::before_headers;
    return true;
  }
  const auto session = take_varint(after);
  if (!session) return false;
  if (lane_stream_) return error(Http3Code::excessive_load, "a session takes one stream");
  lane_stream_ = id;
  lane_session_ = static_cast<std::int64_t>(*session);
  stream.role = Role::lane;
  rest = after;
  return true;
}

WebTransportParser::Step WebTransportParser::read_frame(Stream& stream, Bytes& rest, Progress& progress) {
  if (stream.skip > 0) {
    const std::size_t count = std::min<std::uint64_t>(stream.skip, rest.size());
    stream.skip -= count;
    rest = rest.subspan(count);
    return true;
  }
  Bytes after = rest;
  const auto type = take_varint(after);
  const auto size = take_varint(after);
  if (!type || !size) return false;
  const bool wants_settings = stream.role == Role::before_settings;
  if (wants_settings && *type != settings_frame) return error(Http3Code::missing_settings, "SETTINGS must come first");
  if (!wants_settings && !(stream.role == Role::before_headers && *type == headers_frame)) {
    if (*type == data_frame || *type == headers_frame || *type == settings_frame) {
      return error(Http3Code::frame_unexpected, "a frame is out of place");
    }
    stream.skip = *size;
    rest = after;
    return true;
  }
  if (*size > limits::header_bytes) return error(Http3Code::excessive_load, "a frame is too large");
  if (*size > after.size()) return false;
  rest = after.subspan(*size);
  stream.role = wants_settings ? Role::control : Role::session;
  if (wants_settings) {
    if (!is_list_of_pairs(after.first(*size))) return error(Http3Code::frame_error, "SETTINGS is cut short");
    return true;
  }
  auto request = request_in(after.first(*size));
  if (!request) return std::unexpected(request.error());
  progress.request = *std::move(request);
  return true;
}

std::optional<Bytes> WebTransportParser::unwrap(Bytes datagram) const {
  if (!request_stream_ || take_varint(datagram) != datagram_prefix()) return std::nullopt;
  return datagram;
}

Buffer control_stream_preface() {
  Buffer settings;
  // Extended CONNECT, HTTP datagrams, and one WebTransport session as drafts 2, 7 and 13 each spell it.
  for (const std::uint64_t setting : {0x8U, 0x33U, 0x2b603742U, 0xc671706aU, 0x14e9cd29U}) {
    append_varint(settings, setting);
    append_varint(settings, 1);
  }
  Buffer out;
  append_varint(out, control_stream);
  append_frame(out, settings_frame, settings);
  return out;
}

Buffer response_frames(const HttpResponse& response) {
  HttpHeaders fields{{":status", std::to_string(response.status)}};
  if (!response.content_type.empty()) fields.emplace_back("content-type", response.content_type);
  for (auto [name, value] : response.headers) {
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    fields.emplace_back(std::move(name), std::move(value));
  }
  Buffer out;
  append_frame(out, headers_frame, encode_fields(fields));
  if (!response.body.empty()) append_frame(out, data_frame, as_bytes(response.body));
  return out;
}

Buffer close_session_frame(CloseCode code, std::string_view reason) {
  Buffer payload;
  for (const int shift : {24, 16, 8, 0})
    payload.push_back(static_cast<std::uint8_t>(std::to_underlying(code) >> shift));
  for (const std::uint8_t byte : as_bytes(reason)) payload.push_back(byte);
  Buffer capsule;
  append_frame(capsule, close_session_capsule, payload);
  Buffer out;
  append_frame(out, data_frame, capsule);
  return out;
}

}  // namespace tickline::io::quic
