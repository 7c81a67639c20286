#pragma once

#include <memory>
#include <variant>

#include "base/bytes.hpp"
#include "io/http/message.hpp"

namespace tickline::io {

/// How a response is to be written.
struct ResponseStyle {
  bool keep_alive = false;
  bool head_only = false;
};

struct ParsedRequest {
  HttpRequest request;
  ResponseStyle style;
  /// It asks for WebSocket.
  bool upgrade = false;
};

/// Reads one connection's HTTP/1 requests with Beast's parser, within the bounds in limits.hpp.
class RequestReader {
 public:
  struct Incomplete {
    /// The client sent `Expect: 100-continue`, and holds the body back until told to go on. Reported once.
    bool awaits_continue = false;
  };
  /// A response here is the refusal of a bad request, after which the connection must close.
  using Outcome = std::variant<Incomplete, ParsedRequest, HttpResponse>;

  RequestReader();
  ~RequestReader();

  void feed(Bytes bytes);
  Outcome next();

  /// What has been fed and not parsed, such as whatever followed the last request.
  Bytes unparsed() const { return as_bytes(input_); }
  bool mid_request() const { return progress_ != nullptr || !input_.empty(); }

 private:
  struct Progress;
  Outcome parse();

  std::string input_;
  std::unique_ptr<Progress> progress_;
};

void write_response(const HttpResponse& response, ResponseStyle style, Buffer& output);
void write_continue(Buffer& output);

}  // namespace tickline::io
