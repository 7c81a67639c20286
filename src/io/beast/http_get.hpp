#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/http/message.hpp"
#include "io/http/url.hpp"
#include "io/net/client_loop.hpp"
#include "io/tls/trust.hpp"

namespace tickline::io {

/// One GET of `<prefix><path>`. No call blocks, and a redirect is not followed.
///
/// It fails with `bad_certificate`, `tls_failed`, `connect_failed`, `bad_response`, `timeout` after
/// `limits::connect_timeout`, or `response_too_large` past `limits::header_bytes` or `limits::body_bytes`.
class HttpGet {
 public:
  /// Called once, inside the loop, with a response of any status; its header names are in lower case. It may destroy
  /// the request.
  using Done = std::function<void(Result<HttpResponse>)>;

  /// A null `trust` is the system's authorities.
  HttpGet(ClientLoop& loop, const Url& url, std::string path, std::shared_ptr<const Trust> trust, Done done);
  HttpGet(const HttpGet&) = delete;
  HttpGet& operator=(const HttpGet&) = delete;
  /// Cancels.
  ~HttpGet();

 private:
  class Exchange;

  std::shared_ptr<ClientReactor> reactor_;
  std::shared_ptr<Exchange> exchange_;
};

}  // namespace tickline::io
