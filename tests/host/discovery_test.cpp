#include "host/discovery.hpp"

#include <gtest/gtest.h>

namespace tickline {
namespace {

std::string offer_with(const std::string& members) { return R"({"later": 1, "quic": {)" + members + "}}"; }
std::string hashes(const std::string& hex) { return R"("certificate_hashes": [")" + hex + R"("])"; }

TEST(Discovery, ReadsAnOffer) {
  const QuicOffer pinned = read_quic_offer(offer_with(R"("port": 7777, )" + hashes(std::string(64, 'a')))).value();
  EXPECT_EQ(pinned.host, "");
  EXPECT_EQ(pinned.port, 7777);
  ASSERT_EQ(pinned.pins.size(), 1);
  EXPECT_EQ(pinned.pins[0][31], 0xaa);

  const QuicOffer named =
      read_quic_offer(offer_with(R"("host": "[::1]", "port": 443, "certificate_hashes": [])")).value();
  EXPECT_EQ(named.host, "::1");
  EXPECT_TRUE(named.pins.empty());
}

TEST(Discovery, AnyFaultMeansNoOffer) {
  const std::string good = hashes(std::string(64, '0'));
  const std::string deep = std::string(30000, '[') + std::string(30000, ']');
  for (const std::string& json :
       {std::string(), std::string("<html>"), std::string("[]"), std::string(R"({"quic": null})"), offer_with(good),
        offer_with(R"("port": 1)"), offer_with(R"("port": 0, )" + good), offer_with(R"("port": 65536, )" + good),
        offer_with(R"("port": "1", )" + good), offer_with(R"("port": -1, )" + good),
        offer_with(R"("port": 1, )" + hashes("abcd")), offer_with(R"("port": 1, )" + hashes(std::string(64, 'x'))),
        offer_with(R"("host": 5, "port": 1, )" + good), offer_with(R"("port": 1, "certificate_hashes": )" + deep)}) {
    EXPECT_FALSE(read_quic_offer(json)) << json.substr(0, 200);
  }
}

}  // namespace
}  // namespace tickline
