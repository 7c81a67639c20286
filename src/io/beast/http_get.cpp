#include "io/beast/http_get.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/beast/client_stream.hpp"
#include "io/beast/http_codec.hpp"

namespace tickline::io {

class HttpGet::Exchange : public ClientStream {
 public:
  Exchange(ClientReactor& reactor, Url url, std::string path, std::shared_ptr<const Trust> trust, Done done)
      : ClientStream(reactor, std::move(url), std::move(trust)), path_(std::move(path)), done_(std::move(done)) {}

  using ClientStream::hang_up;

 private:
  void ask() override { write_get(authority_of(url()), url().prefix + path_, socket().output()); }

  void handle_bytes(std::optional<Bytes> bytes, TimePoint /*now*/) override {
    auto outcome = reader_.feed(bytes);
    if (!outcome) {
      give_up(outcome.error().code, fmt::format("{} {}", server(), outcome.error().message));
    } else if (*outcome) {
      hang_up();
      done_(std::move(**outcome));
    }
  }

  void handle_failure(const Error& error) override { done_(std::unexpected(error)); }

  std::string path_;
  Done done_;
  ResponseReader reader_;
};

HttpGet::HttpGet(ClientLoop& loop, const Url& url, std::string path, std::shared_ptr<const Trust> trust, Done done)
    : reactor_(loop.reactor()),
      exchange_(std::make_shared<Exchange>(*reactor_, url, std::move(path), std::move(trust), std::move(done))) {
  reactor_->attend_to(exchange_);
}

HttpGet::~HttpGet() { exchange_->hang_up(); }

}  // namespace tickline::io
