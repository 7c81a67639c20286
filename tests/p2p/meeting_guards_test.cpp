#include <gtest/gtest.h>

#include "meeting/ip.hpp"
#include "p2p/internet.hpp"
#include "p2p/sodium_peer_crypto.hpp"

namespace tickline::rollback::testing {
namespace {

using meeting::Kind;
using meeting::Wish;
namespace limits = meeting::limits;

bool is(Kind kind, const Datagram& datagram) {
  const auto prefix = meeting::read_prefix(datagram.bytes);
  return prefix && prefix->kind == kind;
}

/// Two machines whose packets must be forwarded.
struct MeetingGuards : ::testing::Test {
  MeetingGuards() { internet.run_for(1s); }

  static void send(const Guest& from, std::uint8_t place, std::size_t bytes = 40) {
    EXPECT_TRUE(from.client->send({place}, Buffer(bytes, 1)));
  }
  std::size_t bytes_sent_to(const Address& address) const {
    std::size_t bytes = 0;
    for (const Datagram& datagram : internet.overheard) {
      if (site_of(datagram.to) == site_of(address)) bytes += datagram.bytes.size();
    }
    return bytes;
  }

  const Address bystander = ipv4({203, 0, 113, 9}, 53);
  Internet internet;
  Nat& anns_home = internet.add_home(NatKind::symmetric);
  Guest& ann = internet.host(anns_home, 2);
  std::string code = ann.meeting.code();
  Guest& bob = internet.enter(internet.add_home(NatKind::symmetric), Wish::join, code);
};

TEST_F(MeetingGuards, ForwardsOnlyBetweenThoseItIntroduced) {
  Guest& eve = internet.enter(internet.add_home(), Wish::watch, code);
  const Guest& stranger = internet.host(internet.add_home(), 2);
  for (std::uint8_t place = 0; place < meeting::place_count; ++place) {
    send(eve, place);
    send(stranger, place);
  }
  internet.run_for(1s);
  EXPECT_EQ(ann.senders.size(), 1U);
  EXPECT_TRUE(bob.senders.empty() && eve.senders.empty() && stranger.senders.empty());
}

TEST_F(MeetingGuards, AForgedSourceGetsLessThanWasSentAndChangesNothing) {
  send(ann, 1);
  internet.run_for(1s);
  std::size_t knocked = 0;
  for (const Datagram& recorded : std::vector(internet.overheard)) {
    if (recorded.to != internet.server_address) continue;
    internet.inject({bystander, recorded.to, recorded.bytes});
    internet.inject(recorded);
    if (is(Kind::knock, recorded)) knocked += recorded.bytes.size();
  }
  internet.run_for(1s);
  send(ann, 1);
  internet.run_for(1s);
  EXPECT_GT(bytes_sent_to(bystander), 0U);
  EXPECT_LT(bytes_sent_to(bystander), knocked);
  EXPECT_EQ(bob.senders.size(), 2U);
  EXPECT_EQ(internet.server->meeting_count(), 1U);
}

TEST_F(MeetingGuards, DamagedPacketsChangeNothing) {
  send(ann, 1, max_packet_bytes);
  internet.run_for(100ms);
  for (const Datagram& recorded : std::vector(internet.overheard)) {
    for (std::size_t at = 0; at < recorded.bytes.size(); ++at) {
      Datagram damaged = recorded;
      damaged.bytes[at] ^= 1;
      internet.inject(damaged);
      damaged.bytes.resize(at);
      internet.inject(damaged);
    }
  }
  internet.run_for(1s);
  send(ann, 1);
  internet.run_for(1s);
  EXPECT_EQ(bob.senders.size(), 2U);
  EXPECT_TRUE(ann.meeting.poll(internet.now) && bob.meeting.poll(internet.now));
}

TEST_F(MeetingGuards, AClaimedAddressAimsNobodyAtAThirdParty) {
  internet.claimed_local = bystander;
  internet.enter(anns_home, Wish::watch, code);
  internet.claimed_local = ipv4({192, 168, 0, 1}, 53);
  internet.enter(internet.add_home(), Wish::watch, code);
  internet.run_for(1s);
  EXPECT_EQ(bytes_sent_to(bystander), 0U);
  EXPECT_NE(ann.client->path_to(max_players + 1).peer().member, 0U);
  EXPECT_EQ(ann.client->path_to(max_players + 1).peer().local, Address{});
}

TEST_F(MeetingGuards, AMachineCanKeepItsAddressToItself) {
  Nat& home = internet.add_home(NatKind::full_cone);
  internet.enter(home, Wish::watch, code, {.server = "s", .game = "duel", .direct = false});
  internet.run_for(1s);
  EXPECT_NE(ann.client->path_to(max_players).peer().member, 0U);
  EXPECT_EQ(ann.client->path_to(max_players).peer().outer, Address{});
  EXPECT_EQ(home.mappings.at(0).contacted, std::set{internet.server_address});
}

TEST_F(MeetingGuards, EachMemberHasItsOwnRate) {
  constexpr std::size_t bytes = 1000 - 1 - limits::packet_overhead_bytes;
  for (int i = 0; i < 2000; ++i) {
    send(ann, 1, bytes);
    if (i % 10 == 0) send(bob, 0, bytes);
    internet.run_for(1ms, 1ms);
  }
  internet.run_for(1s);
  EXPECT_NEAR(static_cast<double>(bob.senders.size()), 4 * limits::forwarded_bytes_per_member_second / 1000, 5);
  EXPECT_EQ(ann.senders.size(), 200U);
}

TEST_F(MeetingGuards, WrongGuessesShutOutOnlyTheGuesserForAWhile) {
  Nat& home = internet.add_home();
  for (int i = 0; i < 10; ++i)
    EXPECT_EQ(internet.enter(home, Wish::watch, "00000000").meeting.failure(), MeetingFailure::unknown_code);
  EXPECT_EQ(internet.enter(home, Wish::watch, code).meeting.failure(), MeetingFailure::over_limit);
  EXPECT_TRUE(internet.enter(anns_home, Wish::watch, code).meeting.ready());
  internet.run_for(10s);
  EXPECT_TRUE(internet.enter(home, Wish::watch, code).meeting.ready());
}

TEST_F(MeetingGuards, MeetingsAreCountedByAddressAndInAll) {
  for (int i = 1; i < limits::meetings_per_site; ++i) EXPECT_NE(internet.host(anns_home, 2).meeting.code(), "");
  EXPECT_EQ(internet.host(anns_home, 2).meeting.failure(), MeetingFailure::over_limit);

  const meeting::Codec codec(make_sodium_peer_crypto());
  meeting::Directory directory(codec, false);
  meeting::Caller caller{.route = {ipv4({127, 0, 0, 1}, 1)}, .entry = {.machines = 2, .players = 1}};
  for (std::size_t i = 0; i <= limits::meetings; ++i) {
    caller.public_key = codec.derive({}, i);
    ASSERT_EQ(directory.admit(caller, internet.now).has_value(), i < limits::meetings);
  }
}

TEST_F(MeetingGuards, MeetingsEndWhenSilentOrOld) {
  const Guest& lonely = internet.host(anns_home, 2);
  internet.run_for(limits::gathering_time + 10s, 500ms);
  EXPECT_EQ(lonely.meeting.failure(), MeetingFailure::closed);
  const Guest& later = internet.host(anns_home, 2);
  Guest& second = internet.enter(anns_home, Wish::join, later.meeting.code());
  internet.quit(later);
  second.running = false;
  internet.run_for(limits::long_silence - 2s, 500ms);
  EXPECT_EQ(internet.server->meeting_count(), 2U);
  internet.run_for(4s);
  EXPECT_EQ(internet.server->meeting_count(), 1U);
  internet.run_for(limits::lifetime - limits::gathering_time - 3min, 5s);
  EXPECT_EQ(internet.server->meeting_count(), 1U);
  internet.run_for(1min, 500ms);
  EXPECT_EQ(internet.server->meeting_count(), 0U);
}

TEST_F(MeetingGuards, AnotherVersionIsToldSo) {
  internet.filter = [&](Datagram datagram) {
    std::uint8_t& version = datagram.bytes[meeting::prefix_bytes - 2];
    if (!is(Kind::knock, datagram) || version != meeting::protocol_version) return false;
    ++version;
    internet.inject(datagram);
    return true;
  };
  EXPECT_EQ(internet.host(anns_home, 2).meeting.failure(), MeetingFailure::other_version);
}

}  // namespace
}  // namespace tickline::rollback::testing
