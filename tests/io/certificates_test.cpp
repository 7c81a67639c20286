#include "io/tls/certificates.hpp"

#include <gmock/gmock.h>

#include <set>

#include "io/test_authority.hpp"

namespace tickline::io {
namespace {

namespace fs = std::filesystem;
using std::chrono::days;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CertificateLife : public testing::Test {
 protected:
  void pass(Duration time) {
    now.wall += time;
    now.uptime += time;
  }
  SelfSigned self_signed(const fs::path& name = "data/certificates") {
    return SelfSigned::open(folder.path() / name, log, now).value();
  }
  bool valid_now(const ServerCredentials& shown) const {
    return shown.valid_from() <= now.wall && now.wall + days(4) < shown.expires_at();
  }

  /// As certbot does: a new file, and a link that is pointed at it.
  void install(const std::string& name, const std::string& text) {
    const std::string target = name + std::to_string(++installs);
    folder.write(target, text);
    fs::remove(folder.path() / name);
    fs::create_symlink(target, folder.path() / name);
  }
  CertificateFiles files_for(const PemPair& pair) {
    install("chain", pair.certificate);
    install("key", pair.key);
    return CertificateFiles::open(folder.path() / "chain", folder.path() / "key", log, now).value();
  }
  void watch(CertificateFiles& files, int seconds) {
    for (int second = 0; second < seconds; ++second) {
      pass(1s);
      files.check(now);
    }
  }

  ScratchFolder folder;
  TestAuthority authority;
  Moment now{WallTime::clock::now(), 1h};
  std::vector<std::string> lines;
  CertificateLog log = [this](std::string_view line) { lines.emplace_back(line); };
  int installs = 0;
};

TEST_F(CertificateLife, ASelfSignedOneIsKeptPrivatelyAcrossRestarts) {
  const auto hashes = self_signed().publish(now);
  EXPECT_TRUE(folder.read("data/certificates").starts_with("tickline-certificates 1\n-----BEGIN"));
  EXPECT_EQ(fs::status(folder.path() / "data/certificates").permissions(), fs::perms(0600));
  EXPECT_EQ(fs::status(folder.path() / "data").permissions(), fs::perms(0700));
  pass(days(7));
  EXPECT_EQ(self_signed().publish(now), hashes);
  pass(days(2));
  const auto renewed = self_signed().publish(now);
  EXPECT_EQ(renewed.front(), hashes.back());
  EXPECT_EQ(self_signed().publish(now), renewed);
  EXPECT_THAT(lines, IsEmpty());
}

TEST_F(CertificateLife, ThroughSixtyDaysAHashFetchedAnHourAgoAlwaysWorks) {
  SelfSigned running = self_signed();
  std::set<CertificateHash> seen;
  for (int hour = 0; hour < 60 * 24; ++hour) {
    const auto fetched = running.publish(now);
    pass(1h);
    const auto shown = running.credentials(now);
    ASSERT_THAT(fetched, Contains(shown->hash())) << hour;
    ASSERT_TRUE(valid_now(*shown)) << hour;
    ASSERT_LT(shown->expires_at() - shown->valid_from(), days(14));
    seen.insert(shown->hash());
  }
  EXPECT_EQ(seen.size(), 9U);
}

TEST_F(CertificateLife, AfterALongSleepTheFirstClientGetsAValidOne) {
  SelfSigned running = self_signed();
  running.publish(now);
  pass(days(100));
  const auto fetched = running.publish(now);
  EXPECT_THAT(fetched, Contains(running.credentials(now)->hash()));
  EXPECT_TRUE(valid_now(*running.credentials(now)));
}

TEST_F(CertificateLife, AClockThatIsSetBetweenAFetchAndItsHandshakeBreaksNeither) {
  SelfSigned running = self_signed();
  for (const int jump : {9, 400, -3, -10000, 20}) {
    const auto before = running.publish(now);
    now.wall += days(jump);
    const auto after = running.publish(now);
    pass(SelfSigned::promise - 1s);
    EXPECT_THAT(before, Contains(running.credentials(now)->hash())) << jump;
    EXPECT_THAT(after, Contains(running.credentials(now)->hash())) << jump;
    pass(1s);
    EXPECT_THAT(after, Contains(running.credentials(now)->hash())) << jump;
    EXPECT_TRUE(valid_now(*running.credentials(now))) << jump;
  }
}

TEST_F(CertificateLife, AFileThatCannotBeUsedIsLeftAloneAndTheCertificateLivesInMemory) {
  for (const char* text : {"", "tickline-certificates 1\nshort", "tickline-certificates 2\nnew"}) {
    folder.write("kept", text);
    SelfSigned running = self_signed("kept");
    pass(days(9));
    EXPECT_TRUE(valid_now(*running.credentials(now)));
    EXPECT_EQ(folder.read("kept"), text);
  }
  EXPECT_TRUE(valid_now(*self_signed("kept/certificates").credentials(now)));
  EXPECT_THAT(lines, ElementsAre(HasSubstr("damaged"), HasSubstr("damaged"), HasSubstr("has format 2"),
                                 HasSubstr("in memory only")));
}

TEST_F(CertificateLife, FilesThatChangeAMomentApartAreReloadedAsAPair) {
  CertificateFiles files = files_for(authority.issue({"old.test"}));
  const PemPair next = authority.issue({"new.test"});
  install("chain", next.certificate);
  watch(files, 1);
  install("key", next.key);
  watch(files, 100);
  EXPECT_TRUE(files.credentials()->covers("new.test"));
  EXPECT_THAT(lines, ElementsAre(HasSubstr("reloaded")));
}

TEST_F(CertificateLife, ABadPairIsLoggedOnceAndTheOldOneStays) {
  CertificateFiles files = files_for(authority.issue({"old.test"}));
  const PemPair next = authority.issue({"new.test"});
  install("chain", next.certificate);
  watch(files, 200);
  fs::remove(folder.path() / "key");
  watch(files, 2);
  EXPECT_TRUE(files.credentials()->covers("old.test"));
  install("key", next.key);
  watch(files, 2);
  EXPECT_TRUE(files.credentials()->covers("new.test"));
  EXPECT_THAT(lines, ElementsAre(HasSubstr("does not belong"), HasSubstr("no such file"), HasSubstr("reloaded")));
}

TEST_F(CertificateLife, OneThatIsNotRenewedIsWarnedOfDaily) {
  CertificateFiles files = files_for(authority.issue({"game.test"}, now.wall + days(8)));
  watch(files, 5);
  EXPECT_THAT(lines, IsEmpty());
  for (const int wait : {2, 7}) {
    pass(days(wait));
    watch(files, 5);
  }
  EXPECT_THAT(lines, ElementsAre(HasSubstr("expires on"), HasSubstr("expired on")));
}

TEST_F(CertificateLife, QuicShowsWhatTheClientWasToldToExpect) {
  Certificates domain(files_for(authority.issue({"game.test"})), self_signed());
  EXPECT_THAT(domain.pins_for("game.test", now), IsEmpty());
  EXPECT_EQ(domain.for_quic("game.test", now), domain.for_https());
  for (const auto& [host, sent] : {std::pair{"localhost", "localhost"}, {"10.0.0.1", ""}}) {
    EXPECT_NE(domain.for_quic(sent, now), domain.for_https());
    EXPECT_THAT(domain.pins_for(host, now), Contains(domain.for_quic(sent, now)->hash()));
  }
  Certificates address(files_for(authority.issue({"a-name-longer-than-an-address.test", "10.0.0.1"})), self_signed());
  EXPECT_THAT(address.pins_for("10.0.0.1", now), IsEmpty());
  EXPECT_EQ(address.for_quic("", now), address.for_https());
  EXPECT_THAT(address.pins_for("10.0.0.2", now), Contains(address.for_quic("", now)->hash()));
}

}  // namespace
}  // namespace tickline::io
