#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/time.h>

#include <csignal>
#include <deque>
#include <stdexcept>

#include "io/loopback.hpp"
#include "io/net/limits.hpp"

namespace tickline::io {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

auto is_error(int status, const std::string& code) {
  return testing::AllOf(StartsWith("HTTP/1.1 " + std::to_string(status)), HasSubstr(R"({"error":{"code":")" + code));
}

struct HttpServer : testing::Test {
  std::string answer_to(std::string_view request) {
    RawPeer once(server);
    once.write(request);
    return once.read_response();
  }

  TestServer server;
  RawPeer peer{server};
};

TEST_F(HttpServer, DecodesThePathAndKeepsTheConnection) {
  EXPECT_THAT(peer.get("/a%20b+c?x=%20"), EndsWith("GET|/a b+c|x=%20|"));
  EXPECT_THAT(peer.get("http://test/whole?y"), EndsWith("GET|/whole|y|"));
  EXPECT_THAT(peer.get("/last", "Connection: close\r\n"), HasSubstr("Connection: close"));
  EXPECT_TRUE(peer.ends_cleanly());
}

TEST_F(HttpServer, AnswersPipelinedRequestsInOrder) {
  peer.write(
      "HEAD /1 HTTP/1.1\r\n\r\n"
      "POST /2 HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"
      "PUT /3 HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n"
      "GET /4 HT");
  EXPECT_THAT(peer.read_head(), HasSubstr("Content-Length: 8\r\n"));
  EXPECT_THAT(peer.read_response(), testing::AllOf(StartsWith("HTTP/1.1 200"), EndsWith("POST|/2||hi")));
  EXPECT_THAT(peer.read_response(), EndsWith("PUT|/3||ab"));
  peer.write("TP/1.0\r\n\r\n");
  EXPECT_THAT(peer.read_response(), EndsWith("GET|/4||"));
  EXPECT_TRUE(peer.ends_cleanly());
}

TEST_F(HttpServer, ReadsARequestThatArrivesAByteAtATime) {
  for (const char byte : std::string_view("POST /p HTTP/1.1\r\nHost: test\r\nContent-Length: 2\r\n\r\nhi")) {
    peer.write({&byte, 1});
    server.poll();
  }
  EXPECT_THAT(peer.read_response(), EndsWith("POST|/p||hi"));
}

TEST_F(HttpServer, TellsAWaitingClientToContinue) {
  peer.write("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_THAT(peer.read_head(), StartsWith("HTTP/1.1 100"));
  peer.write("hi");
  EXPECT_THAT(peer.read_response(), EndsWith("hi"));
}

TEST_F(HttpServer, ExplainsABadUpgrade) {
  EXPECT_THAT(peer.get("/v1/connect"), is_error(426, "upgrade_required"));
  EXPECT_THAT(RawPeer(server).upgrade("Sec-WebSocket-Version: 8\r\n"), is_error(426, "bad_upgrade"));
  EXPECT_THAT(peer.get("/v1/connect", "Connection: upgrade\r\nUpgrade: websocket\r\n"), is_error(400, "bad_upgrade"));
  EXPECT_TRUE(server.opened.empty());
}

TEST_F(HttpServer, RefusesMalformedRequests) {
  for (const char* request :
       {"\x16\x03\x01 a TLS hello", "GET /%zz HTTP/1.1\r\n\r\n", "GET x HTTP/1.1\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", "POST / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n"}) {
    EXPECT_THAT(answer_to(request), is_error(400, "bad_request")) << request;
  }
}

TEST_F(HttpServer, BoundsHeaders) {
  const auto too_large = is_error(431, "headers_too_large");
  EXPECT_THAT(peer.get("/", "Cookie: " + std::string(15'000, 'c') + "\r\n"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(RawPeer(server).get("/", "Cookie: " + std::string(17'000, 'c') + "\r\n"), too_large);
  EXPECT_THAT(RawPeer(server).get("/", repeated("A: b\r\n", 101)), too_large);
  EXPECT_THAT(answer_to("GET /" + std::string(100'000, 'x')), too_large);
}

TEST_F(HttpServer, BoundsBodies) {
  const auto too_large = is_error(413, "body_too_large");
  const std::string body(limits::body_bytes, 'b');
  const std::string chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
  EXPECT_THAT(answer_to("POST / HTTP/1.1\r\nContent-Length: 65536\r\n\r\n" + body), EndsWith(body));
  EXPECT_THAT(answer_to("POST / HTTP/1.1\r\nContent-Length: 65537\r\n\r\nb" + body), too_large);
  EXPECT_THAT(answer_to(chunked + repeated("a\r\n0123456789\r\n", 7000)), too_large);
  EXPECT_THAT(answer_to(chunked + "1;" + repeated(body, 3)), too_large);
  EXPECT_THAT(answer_to(chunked + "0\r\nTrailer: " + body + "\r\n\r\n"), StartsWith("HTTP/1.1 4"));
}

TEST_F(HttpServer, ATrickleDoesNotExtendTheTimeForARequest) {
  RawPeer silent(server);
  peer.write("GET / HTTP/1.1\r\n");
  for (int second = 0; second < 5; ++second) {
    EXPECT_FALSE(peer.has_ended());
    peer.write("A: b\r\n");
    server.poll();
    server.advance(1s);
  }
  EXPECT_THAT(peer.read_response(), is_error(408, "request_timeout"));
  EXPECT_TRUE(silent.ends_cleanly());
}

TEST_F(HttpServer, AnIdleConnectionIsKeptForAWhile) {
  peer.get("/");
  server.advance(limits::keep_alive - 1s);
  EXPECT_THAT(peer.get("/again"), HasSubstr("/again"));
  server.advance(limits::keep_alive);
  EXPECT_TRUE(peer.ends_cleanly());
}

TEST_F(HttpServer, AThrowingHandlerGivesA500) {
  server.handler = [](const HttpRequest&) -> HttpResponse { throw std::runtime_error("a secret"); };
  EXPECT_THAT(peer.get("/"), testing::AllOf(is_error(500, "internal_error"), Not(HasSubstr("secret"))));
}

TEST_F(HttpServer, AHeaderValueCannotStartAnotherHeader) {
  server.handler = [](const HttpRequest& request) { return HttpResponse{.headers = {{"Location", request.path}}}; };
  EXPECT_THAT(peer.get("/%0d%0aSet-Cookie:x"), Not(HasSubstr("\nSet-Cookie")));
}

TEST_F(HttpServer, StalledDownloadsAreBoundedAndHoldUpNobody) {
  const std::size_t size = limits::unsent_response_bytes / 4 - 1000;
  server.handler = [&](const HttpRequest& request) {
    return HttpResponse{.body = std::string(request.path == "/big" ? size : 1, 'x')};
  };
  std::deque<RawPeer> stalled;
  for (int i = 0; i < 4; ++i) {
    stalled.emplace_back(server).write("GET /big HTTP/1.1\r\n\r\n");
    EXPECT_THAT(stalled.back().read_head(), StartsWith("HTTP/1.1 200"));
  }
  EXPECT_THAT(peer.get("/big"), is_error(503, "server_busy"));
  EXPECT_THAT(peer.get("/small"), StartsWith("HTTP/1.1 200"));
  server.advance(1h);
  EXPECT_GT(RawPeer(server).get("/big").size(), size);
}

TEST_F(HttpServer, RunningOutOfDescriptorsNeitherSpinsNorLosesTheConnection) {
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{.rlim_cur = 1, .rlim_max = usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  server.poll();
  setrlimit(RLIMIT_NOFILE, &usual);

  const TimePoint deadline = Clock::now() + 10ms;
  server.web->wait_until(deadline);
  EXPECT_GE(Clock::now(), deadline);
  server.advance(limits::accept_pause);
  EXPECT_THAT(peer.get("/"), StartsWith("HTTP/1.1 200"));
}

TEST(WebServer, ASignalEndsTheWait) {
  const TestServer server;
  const auto usual = std::signal(SIGALRM, [](int) {});
  itimerval timer{.it_interval = {.tv_sec = 0, .tv_usec = 5000}, .it_value = {.tv_sec = 0, .tv_usec = 5000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  const TimePoint deadline = Clock::now() + 20s;
  server.web->wait_until(deadline);
  timer = {};
  setitimer(ITIMER_REAL, &timer, nullptr);
  EXPECT_NE(std::signal(SIGALRM, usual), SIG_ERR);
  EXPECT_LT(Clock::now(), deadline);
}

TEST(WebServer, AFullServerSaysSoUntilSomeoneLeaves) {
  TestServer server({.max_connections = 1});
  RawPeer first(server);
  first.upgrade();
  EXPECT_THAT(RawPeer(server).upgrade(), is_error(503, "server_full"));
  first.disconnect();
  ASSERT_TRUE(server.poll_until([&] { return !server.closed.empty(); }));
  EXPECT_THAT(RawPeer(server).upgrade(), StartsWith("HTTP/1.1 101"));
}

TEST(WebServer, LoopbackIsLimitedOnlyWhenAsked) {
  for (const bool limited : {false, true}) {
    TestServer server({.limit_loopback = limited, .max_connections_per_address = 1});
    const RawPeer silent(server);
    EXPECT_THAT(RawPeer(server).upgrade(), StartsWith(limited ? "HTTP/1.1 429" : "HTTP/1.1 101"));
  }
}

TEST(WebServer, AForgedForwardingHeaderGainsNothing) {
  TestServer server({.max_connections_per_address = 1});
  RawPeer first(server);
  first.upgrade("X-Forwarded-For: 192.0.2.1\r\n");
  EXPECT_THAT(RawPeer(server).upgrade("X-Forwarded-For: 192.0.2.2\r\n"), is_error(429, "too_many_connections"));
  EXPECT_THAT(server.addresses, ElementsAre("127.0.0.1"));
}

TEST(WebServer, ClientsBehindATrustedProxyAreCountedApart) {
  TestServer server({.trusted_proxies = {"127.0.0.1"}, .limit_loopback = true, .max_connections_per_address = 1});
  RawPeer first(server);
  RawPeer second(server);
  first.upgrade("X-Forwarded-For: 192.0.2.1\r\n");
  second.upgrade("X-Forwarded-For: 192.0.2.2\r\n");
  EXPECT_THAT(RawPeer(server).upgrade("X-Forwarded-For: 192.0.2.9, 192.0.2.1\r\n"), StartsWith("HTTP/1.1 429"));
  EXPECT_THAT(server.addresses, ElementsAre("192.0.2.1", "192.0.2.2"));
}

TEST(WebServer, SaysWhyItCannotListen) {
  const TestServer server;
  const Error in_use = WebServer::listen({.port = server.web->port()}).error();
  EXPECT_EQ(in_use.code, "port_in_use");
  EXPECT_THAT(in_use.message, HasSubstr(std::to_string(server.web->port())));
  EXPECT_EQ(WebServer::listen({.host = "", .port = 0}).error().code, "bad_address");
  EXPECT_EQ(WebServer::listen({.port = 0, .trusted_proxies = {"nginx"}}).error().code, "bad_trusted_proxy");
  EXPECT_EQ(WebServer::listen({.port = 0, .max_message_bytes = 0}).error().code, "bad_limit");
}

}  // namespace
}  // namespace tickline::io
