#include "io/http/url.hpp"

#include <gmock/gmock.h>

namespace tickline::io {
namespace {

using testing::HasSubstr;

TEST(Url, ReadsTheUsualSpellings) {
  EXPECT_EQ(parse_url("http://game.test:8080/a/b/").value(), (Url{"game.test", 8080, "/a/b"}));
  EXPECT_EQ(parse_url(" WS://[::1]:9/v1/connect?room=1\n").value(), (Url{"::1", 9, ""}));
  EXPECT_EQ(parse_url("http://game.test").value(), (Url{"game.test", 80, ""}));
  EXPECT_EQ(parse_url("10.0.0.1:1234").value(), (Url{"10.0.0.1", 1234, ""}));
  EXPECT_EQ(parse_url("localhost").value(), (Url{"localhost", 7777, ""}));
}

TEST(Url, KnowsTheSecureSchemes) {
  EXPECT_EQ(parse_url("https://game.test/a").value(), (Url{"game.test", 443, "/a", true}));
  EXPECT_EQ(origin_of(parse_url("WSS://[::1]:443/a").value()), "https://[::1]");
  EXPECT_EQ(origin_of(parse_url("https://game.test:80").value()), "https://game.test:80");
}

TEST(Url, SaysWhatIsWrong) {
  EXPECT_THAT(parse_url("::1:7777").error().message, HasSubstr("brackets"));
  for (const char* bad : {"", "7777", ":7777", "http://", "ftp://a", "a:", "a:0", "a:65536", "a:-1", "a:1x", "[::1",
                          "[a]:1", "[::1]x1", "me@a:1", "a b:1", "a:1/x y", "a:1/x\r\ny"}) {
    EXPECT_FALSE(parse_url(bad)) << bad;
  }
}

TEST(ListenAddress, ReadsTheUsualSpellings) {
  EXPECT_EQ(parse_listen_address("127.0.0.1:0").value(), (ListenAddress{"127.0.0.1", 0}));
  EXPECT_EQ(parse_listen_address(":7777").value(), (ListenAddress{"0.0.0.0", 7777}));
  EXPECT_EQ(parse_listen_address("7777").value(), (ListenAddress{"127.0.0.1", 7777}));
  EXPECT_EQ(parse_listen_address("[::]:7777").value(), (ListenAddress{"::", 7777}));
  EXPECT_EQ(parse_listen_address("localhost:7777").value(), (ListenAddress{"localhost", 7777}));
  for (const char* bad : {"", ":", "localhost", "70000", "http://a:1", "::7777", "a:1/x"}) {
    EXPECT_FALSE(parse_listen_address(bad)) << bad;
  }
}

TEST(PercentCoding, RoundTripsEveryByteAndRefusesCutEscapes) {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  EXPECT_EQ(percent_decode(percent_encode(bytes)), bytes);
  for (const char* bad : {"%", "a%2", "%g0"}) EXPECT_FALSE(percent_decode(bad)) << bad;
}

}  // namespace
}  // namespace tickline::io
