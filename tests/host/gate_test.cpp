#include "host/gate.hpp"

#include <gmock/gmock.h>

namespace tickline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

/// The path that is routed, or else the status and where it points.
std::string outcome_of(Gate& gate, io::HttpRequest request) {
  request.method = "GET";
  const auto answer = gate.screen(request);
  if (!answer) return request.path;
  return std::to_string(answer->status) + (answer->status == 307 ? " " + answer->headers.at(0).second : "");
}

io::AllowedOrigins origins(const std::vector<std::string>& entries) {
  return io::AllowedOrigins::parse(entries).value();
}

TEST(Gate, APrefixMayArriveOrNot) {
  Gate gate({.public_url = parse_public_url("https://example.test/my%20game/").value()}, true, {});
  EXPECT_EQ(outcome_of(gate, {.path = "/my game/v1/connect"}), "/v1/connect");
  EXPECT_EQ(outcome_of(gate, {.path = "/v1/connect"}), "/v1/connect");
  EXPECT_EQ(outcome_of(gate, {.path = "/my game/"}), "/");
  EXPECT_EQ(outcome_of(gate, {.path = "/my game.js"}), "/my game.js");
  EXPECT_EQ(outcome_of(gate, {.path = "/my game", .query = "room=a"}), "307 /my%20game/?room=a");
  EXPECT_EQ(outcome_of(gate, {.path = "/"}), "307 /my%20game/index.html");
  EXPECT_EQ(outcome_of(gate, {.path = "/my game/", .headers = {{"x-forwarded-prefix", "/my%20game"}}}), "/my game/");
}

TEST(Gate, PlainHttpFromAfarIsPointedAtTls) {
  Gate gate({.tls_cert = "chain.pem"}, true, {});
  const io::HttpHeaders host{{"host", "game.test:7777"}};
  EXPECT_EQ(outcome_of(gate, {.path = "/a b/", .query = "x", .headers = host}), "307 https://game.test:7777/a%20b/?x");
  EXPECT_EQ(outcome_of(gate, {.path = "/"}), "400");
  EXPECT_EQ(outcome_of(gate, {.path = "/v1/connect", .headers = host}), "400");
  EXPECT_EQ(outcome_of(gate, {.path = "/v1/rooms", .headers = host}), "400");
  EXPECT_EQ(outcome_of(gate, {.path = "/healthz", .headers = host}), "/healthz");
  EXPECT_EQ(outcome_of(gate, {.path = "/v1/connect", .secure = true}), "/v1/connect");
  EXPECT_EQ(outcome_of(gate, {.path = "/v1/connect", .nearby = true}), "/v1/connect");
}

TEST(Gate, OnlyListedOriginsAndItsOwnPass) {
  std::vector<std::string> lines;
  Gate gate({.public_url = parse_public_url("https://Public.test/game").value(),
             .origins = origins({"HTTPS://Site.test:443/", "https://*.itch.test", "capacitor://localhost"})},
            false, [&](std::string_view line) { lines.emplace_back(line); });
  const auto passes = [&](const char* origin) {
    return !gate.check_origin({.headers = {{"host", "[::1]:7777"}, {"origin", origin}}});
  };
  for (const char* origin : {"", "https://site.test", "https://a.b.itch.test", "capacitor://localhost",
                             "https://public.test", "http://[::1]:7777"}) {
    EXPECT_TRUE(passes(origin)) << origin;
  }
  for (const char* origin : {"http://site.test", "https://site.test:444", "https://site.test.other.test", "null", "*",
                             "https://itch.test", "https://notitch.test", "http://[::1]:7778", "\x1b[2J"}) {
    EXPECT_FALSE(passes(origin)) << origin;
  }
  EXPECT_THAT(lines.at(0), AllOf(HasSubstr("http://site.test"), HasSubstr("--allowed-origins")));
  EXPECT_THAT(lines.back(), Not(HasSubstr("\x1b")));
  for (int count = 0; count < 1000; ++count) passes("null");
  EXPECT_LT(lines.size(), 20U);
}

TEST(Exposure, ReadsWhatOperatorsWrite) {
  EXPECT_TRUE(origins({}).contains("null"));
  EXPECT_TRUE(origins({"*"}).contains("https://any.test"));
  for (const std::string bad :
       {"site.test", "https://site.test/game", "wss://site.test", "https://", "https://a*.test"}) {
    EXPECT_FALSE(io::AllowedOrigins::parse({&bad, 1})) << bad;
  }
  for (const char* bad : {"example.test/game", "https://a//b", "https://a/%zz"})
    EXPECT_FALSE(parse_public_url(bad)) << bad;
  EXPECT_EQ(io::parse_partial_address("[::1]").value(), (io::ListenAddress{"::1", 0}));
  EXPECT_EQ(io::parse_partial_address("443").value(), (io::ListenAddress{"", 443}));
  EXPECT_EQ(io::parse_partial_address("udp.test:9").value(), (io::ListenAddress{"udp.test", 9}));
  for (const char* bad : {"", ":0", "udp://a:1", "a:b"}) EXPECT_FALSE(io::parse_partial_address(bad)) << bad;
}

TEST(Exposure, NamesAreListedOnlyWithAPublicUrl) {
  EXPECT_THAT(server_names({}, "0.0.0.0"), ElementsAre());
  const auto names = server_names({.public_url = parse_public_url("https://Game.test").value()}, "0.0.0.0");
  EXPECT_EQ(names.at(0), "game.test");
  EXPECT_THAT(names, IsSupersetOf({"localhost", "127.0.0.1", "::1"}));
}

}  // namespace
}  // namespace tickline
