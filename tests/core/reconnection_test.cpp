#include <gmock/gmock.h>

#include <numeric>

#include "core/support.hpp"

namespace tickline::testing {
namespace {

using ::testing::ElementsAre;

TEST(Reconnection, CommandsAndMessagesHappenOnceWhateverBreaks) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    ProbeServer server({}, seed);
    Random random(seed);
    Tester& player = server.add({.path = {.rtt = 80ms, .jitter = 20ms, .loss = 0.1, .stream = seed % 2 == 0}});
    std::vector<int> sent(150);
    std::iota(sent.begin(), sent.end(), 0);
    for (const int number : sent) {
      ASSERT_TRUE(player.send(number, server.now()));
      server.run_for(1ms * random.integer(1, 150));
      if (random.chance(0.12)) player.client().break_connection(1ms * random.integer(0, 2000));
    }
    server.run_for(10s);
    EXPECT_EQ(server.game(player).numbers, sent);
    EXPECT_EQ(player.numbers, sent);
    EXPECT_EQ(server.game(player).joins.size(), 1U);
    EXPECT_GT(player.core().stats().reconnects, 0U);
    EXPECT_EQ(player.core().stats().decode_errors + player.core().stats().seats_lost, 0U);
  }
}

TEST(Reconnection, TheOldConnectionsLateCloseIsIgnored) {
  ProbeServer server;
  Tester& player = server.join({.path = {.rtt = 40ms}});
  player.client().break_connection(3s);
  server.run_for(5s);
  EXPECT_THAT(player.statuses, ElementsAre(Status::connected, Status::reconnecting, Status::connected));
  EXPECT_EQ(server.game(player).connected_players, 1);

  player.core().link().handle_close(ConnectionId{1}, "late", server.now());
  EXPECT_EQ(player.status(), Status::connected);
}

TEST(Reconnection, ADroppedPlayerLeavesOnceAfterTheGracePeriod) {
  ProbeServer server;
  const Tester& witness = server.join();
  Tester& player = server.join();
  player.input.move = 1;
  server.run_for(1s);
  player.client().cut = true;
  server.run_for(69s);
  EXPECT_EQ(server.game(witness).connected_players, 1);
  EXPECT_TRUE(server.game(witness).leaves.empty());
  EXPECT_LT(server.walker(player).x, 1.5 * Probe::speed);
  server.run_for(20s);
  EXPECT_THAT(server.game(witness).leaves, ElementsAre(player.seat()));
  EXPECT_EQ(witness.world().walkers.size(), 1U);

  player.client().cut = false;
  server.run_for(3s);
  EXPECT_EQ(player.status(), Status::connected);
  EXPECT_EQ(player.core().stats().seats_lost, 1U);
}

TEST(Reconnection, CommandsSentJustBeforeLeavingStillRun) {
  ProbeServer server;
  const Tester& player = server.join({.path = {.rtt = 100ms}});
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(player.send(i, server.now()));
  player.core().link().leave();
  server.run_for(4s);
  EXPECT_EQ(server.game(player).numbers.size(), 100U);
  EXPECT_EQ(server.game(player).leaves.size(), 1U);
  EXPECT_EQ(player.send(1, server.now()).error().code, "closed");
}

TEST(Reconnection, AHiddenTabKeepsItsSeatAndIsRightOnReturn) {
  ProbeServer server;
  Tester& hidden = server.join({.path = {.rtt = 60ms, .stream = true}});
  Tester& other = server.join();
  hidden.client().frames_run = false;
  other.input.move = 1;
  server.run_for(60s);
  other.input.move = 0;
  server.run_for(1s);
  EXPECT_LE(hidden.core().replica()->tracks(0)[1].size(), 16U);

  hidden.client().frames_run = true;
  server.run_for(17ms);
  EXPECT_THAT(hidden.statuses, ElementsAre(Status::connected));
  EXPECT_FLOAT_EQ(hidden.walker_of(other).x, server.walker(other).x);
}

TEST(Reconnection, AFrozenProgramGetsItsSeatBackAfterAMinute) {
  ProbeServer server;
  Tester& frozen = server.join({.path = {.rtt = 60ms, .stream = true}});
  frozen.client().frames_run = false;
  frozen.client().deaf = true;
  server.run_for(60s);
  frozen.client().frames_run = true;
  frozen.client().deaf = false;
  server.run_for(2s);
  EXPECT_EQ(frozen.status(), Status::connected);
  EXPECT_EQ(server.game(frozen).joins.size(), 1U);
}

TEST(Reconnection, AfterARestartEveryoneIsBackWithTheSamePeople) {
  ProbeServer server;
  const Tester& host = server.join(asking({.mode = JoinMode::create, .capacity = 3, .tick_rate = 30}));
  const Tester& guest = server.join(asking({.mode = JoinMode::join, .room = host.room()}));
  const Tester& stranger = server.join();
  const std::string room = host.room();
  ASSERT_TRUE(guest.send(1, server.now()));
  server.run_for(1s);

  server.kill_server();
  server.run_for(40s);
  EXPECT_EQ(guest.status(), Status::reconnecting);
  ASSERT_TRUE(guest.send(2, server.now()));
  server.start_server();
  server.run_for(3s);
  EXPECT_EQ(host.room(), room);
  EXPECT_EQ(guest.room(), room);
  EXPECT_EQ(server.room_of(host).tick_rate(), 30);
  EXPECT_EQ(guest.world().walkers.size(), 2U);
  EXPECT_THAT(server.game(guest).numbers, ElementsAre(2));
  EXPECT_EQ(stranger.status(), Status::connected);
  EXPECT_NE(stranger.room(), room);
}

TEST(Reconnection, AStoppingServerSaysSo) {
  ProbeServer server;
  const Tester& player = server.join();
  server.node().stop(server.now());
  server.run_for(5ms);
  EXPECT_EQ(player.status(), Status::reconnecting);
  EXPECT_EQ(player.error().code, "server_stopping");
}

TEST(Reconnection, AClientThatNeverGotInGivesUp) {
  ProbeServer server;
  server.kill_server();
  const Tester& player = server.join();
  EXPECT_EQ(player.status(), Status::connecting);
  server.run_for(20s);
  EXPECT_EQ(player.status(), Status::closed);
  EXPECT_EQ(player.error().code, "unreachable");
}

}  // namespace
}  // namespace tickline::testing
