#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <string>
#include <string_view>
#include <tickline/error.hpp>

#include "base/bytes.hpp"
#include "base/time.hpp"
#include "io/http/message.hpp"

namespace tickline::io {

constexpr std::string_view web_socket_path = "/v1/connect";

enum class CloseCode : std::uint16_t { normal = 1000, going_away = 1001, unsupported_data = 1003, policy = 1008 };

/// One end of a WebSocket with no socket: Beast's protocol engine, fed bytes and asked for events. It answers pings,
/// close frames and violations by itself, by appending to the output.
class WebSocketCodec {
 public:
  enum class Event { none, opened, packet, ended };

  /// Opens the few descriptors that Asio wants once for each process. Call it before making a codec.
  static Result<> prepare();

  /// `output` must stay valid until the codec has ended or been closed.
  WebSocketCodec(Buffer& output, std::size_t max_message_bytes);
  ~WebSocketCodec();

  /// As a server: answers the upgrade and is then open, or writes nothing and returns the refusal.
  std::expected<void, HttpResponse> accept(const HttpRequest& request);

  /// As a client: writes the upgrade request. `opened` or `ended` follows.
  void connect(const std::string& host, const std::string& target);

  /// `bytes` must stay valid until `next` returns `none` or `ended`.
  void feed(Bytes bytes, TimePoint now);
  /// The peer will send no more.
  void feed_end();
  void prefetch() const;

  /// Reports nothing after `ended`, or after `close`.
  Event next();

  /// After `packet`; valid until `next` is called again.
  Bytes packet() const;
  /// After `ended`: what the peer did, as in "closed the connection with code 1001".
  const std::string& end_reason() const;

  /// Ignored unless open.
  void write(Bytes packet);
  /// Writes a close frame, if open, with as much of the reason as fits.
  void close(CloseCode code, std::string_view reason);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace tickline::io
