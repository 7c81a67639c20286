#include <gmock/gmock.h>

#include "io/test_authority.hpp"

namespace tickline::io {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Credentials : public testing::Test {
 protected:
  auto load(std::string_view chain, std::string_view key) const {
    folder.write("chain.pem", chain);
    folder.write("key.pem", key);
    return ServerCredentials::load(folder.path() / "chain.pem", folder.path() / "key.pem");
  }

  std::string refusal(std::string_view chain, std::string_view key) const {
    const auto loaded = load(chain, key);
    return loaded ? "accepted" : loaded.error().code + ": " + loaded.error().message;
  }

  ScratchFolder folder;
  TestAuthority authority;
  PemPair pair = authority.issue({"game.test", "10.1.2.3", "::1"});
};

std::string each_letter(std::string_view text, const std::function<std::string(char)>& convert) {
  std::string converted;
  for (const char letter : text) converted += convert(letter);
  return converted;
}

TEST_F(Credentials, ASelfSignedOneLastsUnderTheBrowsersFourteenDays) {
  const WallTime now = std::chrono::sys_days(std::chrono::year(2040) / 1 / 1);
  const auto made = ServerCredentials::self_signed(now).value();
  EXPECT_EQ(made->valid_from(), now - 1h);
  EXPECT_EQ(date_text(made->expires_at()), "2040-01-13 23:00 UTC");
  EXPECT_NE(made->hash(), ServerCredentials::self_signed(now).value()->hash());
}

TEST_F(Credentials, KnowTheirNames) {
  const auto loaded = load(pair.certificate, pair.key).value();
  for (const char* host : {"game.test", "GAME.test", "10.1.2.3", "::1"}) EXPECT_TRUE(loaded->covers(host)) << host;
  for (const char* host : {"localhost", "a.game.test", "10.1.2.4", ""}) EXPECT_FALSE(loaded->covers(host)) << host;
}

TEST_F(Credentials, LoadHoweverTheyWereSaved) {
  const CertificateHash hash = load(pair.certificate, pair.key).value()->hash();
  const std::string both = pair.key + pair.certificate;
  const auto crlf = [](char letter) { return letter == '\n' ? std::string("\r\n") : std::string{letter}; };
  const std::vector<std::string> savings{
      both,
      "\xef\xbb\xbf" + each_letter(both, crlf),
      "\xff\xfe" + each_letter(both, [](char letter) { return std::string{letter, '\0'}; }),
      each_letter(both, [](char letter) { return letter == '\n' ? std::string(" \n    ") : std::string{letter}; }),
      "Bag Attributes\n  name: caf\xe9\n" + pair.certificate + "\nthe key:\n" + pair.key + "-- \nAda",
      authority.intermediate() + both,
      pair.key.substr(0, pair.key.size() - 1) + pair.certificate.substr(0, pair.certificate.size() - 1),
  };
  for (const std::string& text : savings) {
    ASSERT_EQ(refusal(text, text), "accepted") << text;
    EXPECT_EQ(load(text, text).value()->hash(), hash);
  }
}

TEST_F(Credentials, AWrongPairIsExplained) {
  EXPECT_THAT(refusal(pair.certificate, authority.issue({"game.test"}).key), HasSubstr("key_mismatch"));
  EXPECT_THAT(refusal(pair.key, pair.certificate), HasSubstr("swap them"));
  EXPECT_THAT(refusal(pair.certificate, pair.certificate), HasSubstr("key.pem: there is no private key"));
  EXPECT_THAT(refusal("", pair.key), HasSubstr("chain.pem: there is no certificate"));
  EXPECT_THAT(refusal(pair.certificate.substr(0, 200), pair.key), HasSubstr("certificate 1 is damaged"));
  EXPECT_THAT(refusal(pair.certificate, pair.key.substr(0, 90)), HasSubstr("the key is damaged"));
  EXPECT_THAT(refusal(pair.certificate, "-----BEGIN ENCRYPTED PRIVATE KEY-----\n"), HasSubstr("openssl pkey"));
  EXPECT_THAT(refusal(std::string_view("\x30\x82\x01\0\0\x02\x01", 7), pair.key), HasSubstr("not PEM"));
  const PemPair old = authority.issue({"game.test"}, TestAuthority::days_on(-1));
  EXPECT_THAT(refusal(old.certificate, old.key), HasSubstr("expired on"));
  EXPECT_EQ(ServerCredentials::load(folder.path() / "none", folder.path() / "key.pem").error().code, "file_not_found");
}

}  // namespace
}  // namespace tickline::io
