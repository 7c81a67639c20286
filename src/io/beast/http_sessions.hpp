#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <vector>

#include "io/beast/http_codec.hpp"
#include "io/beast/web_server.hpp"
#include "io/beast/web_socket_sessions.hpp"
#include "io/net/connection_limits.hpp"
#include "io/net/lingerer.hpp"
#include "io/net/socket.hpp"

namespace tickline::io {

/// The listening socket, and the connections that still speak HTTP. A sleeping server is woken by their poller.
class HttpSessions {
 public:
  HttpSessions(ConnectionLimits& limits, const WebServerConfig& config);
  ~HttpSessions();

  bool start(Descriptor listener);

  /// Does a bounded share of what the poller has ready, and returns the connections that asked for WebSocket.
  std::vector<Upgrade> serve(const HttpHandler& handler, TimePoint now);

  /// Applies the timeouts.
  void tidy(TimePoint now);
  /// Whether `tidy` has anything to watch.
  bool has_timeouts() const { return !sessions_.empty() || resume_accepting_.has_value(); }

  /// When `tidy` gives the responses that wait for their bytes another try.
  TimePoint next_retry() const { return resting_.empty() ? TimePoint::max() : retry_at_; }

  /// Stops accepting. Responses under way go to the lingerer.
  void close_all();

  Poller& poller() { return poller_; }
  Lingerer& lingerer() { return lingerer_; }

 private:
  struct Session;

  void accept(TimePoint now);
  std::optional<Upgrade> advance(Session& session, const HttpHandler& handler, TimePoint now);
  bool read(Session& session, TimePoint now);
  std::optional<Upgrade> handle(Session& session, ParsedRequest parsed, const HttpHandler& handler, TimePoint now);
  void respond(Session& session, const HttpResponse& response, ResponseStyle style, TimePoint now);
  void write(Session& session, TimePoint now);
  void ask_again(Session& session, TimePoint now);
  void write_piece(Session& session, TimePoint now);
  void rest(Session& session, TimePoint now);
  void refuse(Socket socket, const HttpResponse& response);
  void remove(Session& session);

  ConnectionLimits& limits_;
  Duration request_timeout_;
  std::function<std::shared_ptr<const ServerCredentials>()> credentials_;
  HttpScreen screen_;
  Poller poller_;
  Descriptor listener_;
  Lingerer lingerer_;
  std::list<Session> sessions_;
  /// Out of the poller until `retry_at_`.
  std::vector<Session*> resting_;
  TimePoint retry_at_;
  std::size_t response_bytes_ = 0;
  std::optional<TimePoint> resume_accepting_;
  TimePoint next_sweep_;
  Buffer read_space_;
};

}  // namespace tickline::io
