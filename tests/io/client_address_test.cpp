#include "io/http/client_address.hpp"

#include <gmock/gmock.h>

namespace tickline::io {
namespace {

std::string address_of(std::string_view peer, HttpHeaders headers = {}, bool limit_loopback = false) {
  const std::vector<std::string> trusted{"10.0.0.0/9", "fd00::/8", "192.0.2.200"};
  return client_address(IpAddress::parse(peer).value(), {.headers = std::move(headers)},
                        TrustedProxies::parse(trusted).value(), limit_loopback);
}

std::string forwarded(std::string_view peer, const std::string& hops) {
  return address_of(peer, {{"x-forwarded-for", hops}});
}

TEST(ClientAddress, CountsIPv6ByNetworkAndMappedAddressesAsIPv4) {
  EXPECT_EQ(address_of("2001:db8:1:2:3:4:5:6"), "2001:db8:1:2::/64");
  EXPECT_EQ(address_of("::ffff:192.0.2.1"), "192.0.2.1");
}

TEST(ClientAddress, LoopbackIsExemptUnlessForwardedOrLimited) {
  for (const char* peer : {"127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1"}) EXPECT_EQ(address_of(peer), "");
  EXPECT_EQ(address_of("127.0.0.1", {}, true), "127.0.0.1");
  for (const char* name : {"x-forwarded-for", "forwarded", "x-real-ip"}) {
    EXPECT_EQ(address_of("127.0.0.1", {{name, ""}}), "127.0.0.1");
  }
}

TEST(ClientAddress, OnlyTrustedProxiesAreBelievedAndFromTheRight) {
  EXPECT_EQ(forwarded("10.128.0.1", "192.0.2.1"), "10.128.0.1");
  EXPECT_EQ(forwarded("10.127.0.1", "192.0.2.66, 192.0.2.1"), "192.0.2.1");
  EXPECT_EQ(forwarded("fd00::1", "192.0.2.66,192.0.2.1 , 192.0.2.200"), "192.0.2.1");
  EXPECT_EQ(address_of("10.0.0.1", {{"x-forwarded-for", "192.0.2.66"}, {"x-forwarded-for", "192.0.2.1"}}), "192.0.2.1");
  EXPECT_EQ(forwarded("10.0.0.1", "127.0.0.1"), "127.0.0.1");
}

TEST(ClientAddress, HopsMayHavePortsAndAnUnreadableOneEndsTheChain) {
  EXPECT_EQ(forwarded("10.0.0.1", "192.0.2.1:4711"), "192.0.2.1");
  EXPECT_EQ(forwarded("10.0.0.1", "[2001:db8::1]:4711"), "2001:db8::/64");
  EXPECT_EQ(forwarded("10.0.0.1", "192.0.2.66, unknown"), "10.0.0.1");
}

TEST(TrustedProxies, AnErrorNamesTheEntry) {
  for (const std::string bad : {"nginx", "10.0.0", "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1", "::/129", "::/8x"}) {
    EXPECT_THAT(TrustedProxies::parse(std::vector<std::string>{"::1", bad}).error().message,
                testing::HasSubstr('"' + bad + '"'));
  }
}

}  // namespace
}  // namespace tickline::io
