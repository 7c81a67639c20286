#include "io/beast/web_socket_client.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <optional>

#include "io/loopback.hpp"
#include "io/net/endpoint.hpp"
#include "io/net/limits.hpp"

namespace tickline::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct WebSocketClients : testing::Test {
  Url url() const { return {.port = server.web->port()}; }

  void connect(const Url& to) {
    client.emplace(loop, to,
                   Handlers{.on_open = [this] { open = true; },
                            .on_packet =
                                [this](Bytes packet) {
                                  packets.emplace_back(as_text(packet));
                                  if (destroy_in_handler) client.reset();
                                },
                            .on_close =
                                [this](std::string why) {
                                  reasons.push_back(std::move(why));
                                  if (destroy_in_handler) client.reset();
                                }});
  }

  bool run_until(const std::function<bool()>& done) {
    return server.poll_until([&] {
      loop.poll();
      return done();
    });
  }

  ConnectionId open_connection() {
    connect(url());
    EXPECT_TRUE(run_until([&] { return open; }));
    return server.opened.at(0);
  }

  std::string close_reason() {
    return run_until([&] { return !reasons.empty(); }) ? reasons[0] : "it stayed open";
  }

  TestServer server{{.max_connections = 200}};
  ClientLoop loop;
  std::optional<WebSocketClient> client;
  bool destroy_in_handler = false;
  bool open = false;
  std::vector<std::string> packets;
  std::vector<std::string> reasons;
};

TEST_F(WebSocketClients, SendNeedsNoPollAndFramingIsCounted) {
  const ConnectionId id = open_connection();
  client->send(as_bytes("up"));
  ASSERT_TRUE(server.poll_until([&] { return !server.packets.empty(); }));

  const std::uint64_t handshake = client->bytes_read();
  EXPECT_GT(handshake, 100);
  server.send(id, "down");
  ASSERT_TRUE(run_until([&] { return !packets.empty(); }));
  EXPECT_THAT(packets, ElementsAre("down"));
  EXPECT_EQ(client->bytes_read() - handshake, 6);
}

TEST_F(WebSocketClients, ManyShareALoopAndMaySendBeforeTheyOpen) {
  server.on_packet = [&](ConnectionId from, Bytes packet) { server.send(from, as_text(packet)); };
  std::deque<WebSocketClient> bots;
  int echoes = 0;
  for (int i = 0; i < 200; ++i) {
    const std::string name = std::to_string(i);
    const auto check = [&echoes, name](Bytes packet) { echoes += as_text(packet) == name ? 1 : 0; };
    bots.emplace_back(loop, Url{"localhost", server.web->port()}, Handlers{.on_packet = check}).send(as_bytes(name));
  }
  ASSERT_TRUE(run_until([&] { return echoes == 200; }));

  connect(url());
  EXPECT_THAT(close_reason(), HasSubstr("HTTP 503: the server is at its limit of 200 connections"));
}

TEST_F(WebSocketClients, ARefusalIsReportedOnlyFromAPoll) {
  // Bound but not listening, so that nobody else can take the port meanwhile.
  const Endpoint any_port = resolve("127.0.0.1", 0)->front();
  const Descriptor reserved = open_socket(any_port);
  ASSERT_EQ(bind(reserved.number(), any_port.data(), any_port.size), 0);
  destroy_in_handler = true;
  connect({.port = local_endpoint(reserved).port()});
  EXPECT_THAT(reasons, IsEmpty());
  EXPECT_THAT(close_reason(), HasSubstr("connection refused"));
}

TEST_F(WebSocketClients, UsesThePrefixAndReportsTheServersErrorSafely) {
  server.handler = [](const HttpRequest& request) { return error_response(404, "gone", request.path + "\x1b[2J"); };
  connect({.port = server.web->port(), .prefix = "/game"});
  EXPECT_THAT(close_reason(), testing::EndsWith("HTTP 404: /game/v1/connect [2J"));
}

TEST_F(WebSocketClients, AnEndlessAnswerIsGivenUpOn) {
  server.handler = [](const HttpRequest&) { return HttpResponse{.body = std::string(limits::megabyte, 'x')}; };
  connect({.port = server.web->port(), .prefix = "/page"});
  EXPECT_THAT(close_reason(), HasSubstr("too long a response"));
}

TEST_F(WebSocketClients, ReportsTheCloseCodeAfterTheLastPacket) {
  const ConnectionId id = open_connection();
  server.web->send(id, Lane::reliable, as_bytes("last"));
  server.web->close(id, "kicked");
  EXPECT_THAT(close_reason(), HasSubstr("code 1008: kicked"));
  EXPECT_THAT(packets, ElementsAre("last"));
  client->send(as_bytes("ignored"));
  loop.poll();
  EXPECT_EQ(reasons.size(), 1);
}

TEST_F(WebSocketClients, BoundsIncomingMessages) {
  const ConnectionId id = open_connection();
  server.send(id, std::string(limits::client_message_bytes, 'x'));
  server.send(id, std::string(limits::client_message_bytes + 1, 'x'));
  EXPECT_THAT(close_reason(), HasSubstr("over the limit"));
  ASSERT_EQ(packets.size(), 1);
  EXPECT_EQ(packets[0].size(), limits::client_message_bytes);
}

TEST_F(WebSocketClients, BoundsTheOutgoingQueue) {
  open_connection();
  const std::string packet(10'000, 'x');
  for (int i = 0; i < 1000; ++i) client->send(as_bytes(packet));
  EXPECT_THAT(reasons, IsEmpty());
  EXPECT_THAT(close_reason(), HasSubstr("waiting to be sent"));
}

TEST_F(WebSocketClients, MayBeDestroyedInsideAHandler) {
  const ConnectionId id = open_connection();
  destroy_in_handler = true;
  server.send(id, "first");
  server.send(id, "second");
  ASSERT_TRUE(run_until([&] { return !server.closed.empty(); }));
  EXPECT_THAT(packets, ElementsAre("first"));
  EXPECT_THAT(reasons, IsEmpty());
}

TEST_F(WebSocketClients, TheLastPacketOutlivesTheClientAndItsLoop) {
  server.send(open_connection(), "never read");
  loop = ClientLoop();
  client->send(as_bytes("leave"));
  client.reset();
  ASSERT_TRUE(server.poll_until([&] { return !server.closed.empty(); }));
  EXPECT_THAT(server.packets, ElementsAre("leave"));
}

TEST_F(WebSocketClients, RunUntilHandlesTrafficAndKeepsItsDeadline) {
  server.send(open_connection(), "news");
  const TimePoint deadline = Clock::now() + 20ms;
  loop.run_until(deadline);
  EXPECT_GE(Clock::now(), deadline);
  EXPECT_THAT(packets, ElementsAre("news"));
}

}  // namespace
}  // namespace tickline::io
