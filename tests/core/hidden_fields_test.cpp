#include "core/camp.hpp"

namespace tickline::testing {
namespace {

TEST(HiddenFields, OnlyTheOwnerSeesItsOwnAndNobodyTheServers) {
  RoomOf<Camp> server;
  auto& owner = server.join();
  auto& other = server.join({.stream = true});
  Scout& scout = *server.game.scouts.owned_by(owner.seat());
  scout.purse.coins = 77;
  scout.file = "cheats";
  server.game.password = 1234;
  *server.game.dealt.spawn(owner.seat()) = Card{.back = 1, .face = 2};
  *server.game.hands.spawn(owner.seat()) = Card{.back = 3, .face = 4};
  *server.game.deck.spawn(owner.seat()) = Card{.back = 5, .face = 6};
  server.run_for(200ms);

  EXPECT_EQ(owner.world().scouts.owned_by(owner.seat())->purse.coins, 77);
  EXPECT_EQ(other.world().scouts.owned_by(owner.seat())->purse.coins, 0);
  EXPECT_EQ(owner.world().dealt.begin()->face, 2);
  EXPECT_EQ(other.world().dealt.begin()->face, 0);
  EXPECT_EQ(other.world().dealt.begin()->back, 1);
  EXPECT_EQ(owner.world().hands.begin()->face, 4);
  EXPECT_EQ(other.world().hands.size(), 0U);
  for (const auto* player : {&owner, &other}) {
    EXPECT_EQ(player->world().scouts.owned_by(owner.seat())->file, Text<12>{});
    EXPECT_EQ(player->world().password, 0);
    EXPECT_EQ(player->world().deck.size(), 0U);
  }
  EXPECT_EQ(server.game.password, 1234);
}

TEST(HiddenFields, FollowTheOwnerWhenARowChangesHands) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RoomOf<Camp> server({.max_send_rate = seed % 2 == 0 ? 60U : 15U}, seed);
    auto& first = server.join({.rtt = 60ms, .jitter = 30ms, .loss = 0.2});
    auto& second = server.join({.stream = true});
    Entity<Card>& dealt = *server.game.dealt.spawn();
    Entity<Card>& held = *server.game.hands.spawn();
    // The audit checks each snapshot on the way.
    server.game.script = [&](auto& tick) {
      for (Entity<Card>* card : {&dealt, &held}) {
        card->face += tick.random().integer(0, 9);
        if (tick.random().integer(0, 5) == 0) card->set_owner(static_cast<Seat>(tick.random().integer(0, 2)));
      }
    };
    server.run_for(3s);
    server.game.script = nullptr;
    dealt.set_owner(first.seat());
    held.set_owner(second.seat());
    server.run_for(1s);
    EXPECT_EQ(first.world().dealt.begin()->face, dealt.face);
    EXPECT_EQ(second.world().dealt.begin()->face, 0);
    EXPECT_EQ(first.world().hands.size(), 0U);
    EXPECT_EQ(second.world().hands.begin()->face, held.face);
  }
}

/// Changes only what the player in seat 1 may not see.
void change_secrets(Camp& camp, Random& secrets) {
  const auto sometimes = [&](auto& value, auto next) {
    if (secrets.integer(0, 3) == 0) value = next;
  };
  sometimes(camp.password, secrets.integer(0, 99999));
  for (auto& scout : camp.scouts) {
    sometimes(scout.file, Text<12>(std::to_string(secrets.next())));
    if (scout.owner() == Seat{1}) continue;
    sometimes(scout.purse.coins, secrets.integer(0, 99999));
    sometimes(scout.purse.charm, Quat{secrets.number(-1, 1), secrets.number(-1, 1), 0, secrets.number(-1, 1)});
  }
  sometimes(camp.dealt.begin()->face, secrets.integer(0, 99999));
  for (auto* cards : {&camp.hands, &camp.deck}) {
    if (secrets.integer(0, 9) == 0) cards->clear();
    if (auto* card = cards->spawn(Seat{0})) card->back = secrets.integer(0, 99999);
  }
  for (auto& deer : camp.deer) {
    if (deer.tracker == Seat{0}) sometimes(deer.position.x, static_cast<float>(secrets.integer(-30, 30)));
    if (deer.position.y > 30) sometimes(deer.position.y, static_cast<float>(secrets.integer(31, 5000)));
  }
}

/// Everything that the server sends to seat 1.
std::vector<Buffer> downlink_with(std::uint64_t secret_seed, const PathConditions& path, std::size_t budget) {
  RoomOf<Camp> server({.max_snapshot_bytes_per_second = budget});
  Camp& camp = server.game;
  camp.dealt.spawn(Seat{0});
  for (int i = 0; i < 60; ++i) {
    Deer& deer = add_deer(camp, {0, i % 3 == 0 ? 40 : static_cast<float>(i % 10), 0});
    if (i % 3 == 1) deer.tracker = Seat{0};
  }
  Random secrets(secret_seed);
  camp.script = [&](auto& tick) {
    change_secrets(camp, secrets);
    if (tick.number() % 120 < 60) return;
    camp.dealt.begin()->back += 3;
    for (auto& deer : camp.deer) deer.position.z = static_cast<float>(tick.number() % 30);
  };
  server.join();
  std::vector<Buffer> packets;
  server.add_client({.path = path}).watch_downlink = [&](Bytes packet) {
    packets.emplace_back(packet.begin(), packet.end());
  };
  server.run_for(4s);
  return packets;
}

TEST(HiddenFields, NoBitOfAnyPacketDependsOnThem) {
  for (const PathConditions& path : {PathConditions{.rtt = 80ms, .loss = 0.1}, PathConditions{.stream = true}}) {
    for (const std::size_t budget : {2000U, 1000000U}) {
      const std::vector<Buffer> packets = downlink_with(1, path, budget);
      EXPECT_GT(packets.size(), 150U);
      EXPECT_TRUE(packets == downlink_with(2, path, budget));
    }
  }
}

}  // namespace
}  // namespace tickline::testing
