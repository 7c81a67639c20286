#include <gmock/gmock.h>

#include "core/support.hpp"

namespace tickline::testing {
namespace {

using ::testing::ElementsAre;

/// Turns the player around at uneven times, and returns how many corrections that caused.
std::uint64_t corrections_while_dodging(ProbeServer& server, Tester& player, int turns) {
  const std::uint64_t before = player.core().stats().corrections;
  Random random(9);
  for (int i = 0; i < turns; ++i) {
    player.input.move = i % 2 == 0 ? 1 : -1;
    server.run_for(1ms * random.integer(40, 260));
  }
  player.input.move = 0;
  server.run_for(1s);
  return player.core().stats().corrections - before;
}

TEST(Timing, EachRoomHoldsItsOwnRate) {
  ProbeServer server({.limits = {.max_tick_rate = 240}});
  std::vector<const Tester*> players;
  for (const std::uint64_t rate : {1U, 7U, 60U, 240U}) {
    players.push_back(
        &server.add({.core = {.request = {.mode = JoinMode::create, .tick_rate = rate}}, .path = {.rtt = 50ms}}));
  }
  server.run_for(3s);
  std::vector<std::uint64_t> before;
  before.reserve(players.size());
  for (const Tester* player : players) before.push_back(player->core().snapshot_count());
  server.run_for(30s);
  for (std::size_t i = 0; i < players.size(); ++i) {
    EXPECT_EQ(players[i]->core().snapshot_count() - before[i], 30 * players[i]->core().welcome().tick_rate);
    EXPECT_THAT(players[i]->statuses, ElementsAre(Status::connected));
    EXPECT_NEAR(players[i]->core().stats().ping_ms, 50, 2);
    EXPECT_NEAR(players[i]->core().stats().ticks_per_second / server.room_of(*players[i]).tick_rate(), 1, 0.002);
  }
}

TEST(Timing, DeadlinesDoNotDriftOrOverflowInYears) {
  const TickSchedule schedule(240, 1, TimePoint{}, 1, TimePoint{} + 1h);
  EXPECT_EQ(schedule.due(1 + 240LL * 86400 * 3650) - schedule.due(1), 24h * 3650);
}

TEST(Timing, TheRateHoldsWhenATickTakesTwoFifthsOfItsTime) {
  ProbeServer server;
  const Tester& player = server.join(asking({.mode = JoinMode::create, .tick_rate = 20}));
  const History& history = server.room_of(player).history();
  const TickNumber first = history.tick();
  for (const TimePoint end = server.now() + 20s; server.now() < end;) {
    const TickNumber before = history.tick();
    server.step();
    if (history.tick() != before) server.stall_server(20ms);
  }
  EXPECT_EQ(history.tick() - first, 400);
}

TEST(Timing, CatchUpAfterAStallIsBoundedAndPlayResumes) {
  for (const Duration stall : {Duration(600ms), Duration(3s), Duration(8s)}) {
    ProbeServer server;
    Tester& player = server.join({.path = {.rtt = 150ms, .stream = true}});
    const History& history = server.room_of(player).history();
    const TickNumber before = history.tick();
    server.stall_server(stall);
    server.run_for(stall - 10ms);
    EXPECT_EQ(player.status(), stall > 1s ? Status::interrupted : Status::connected);
    server.run_for(110ms);
    EXPECT_LE(history.tick() - before, 15 + 6 + 1);

    server.run_for(1500ms);
    EXPECT_EQ(player.status(), Status::connected);
    EXPECT_EQ(player.core().stats().reconnects, 0U);
    EXPECT_LE(corrections_while_dodging(server, player, 30), 1U);
    EXPECT_FLOAT_EQ(player.walker_of(player).x, server.walker(player).x);
    EXPECT_LT(player.core().stats().interpolation_delay_ms, 50);
  }
}

TEST(Timing, NothingHappensWhenCountersWrap) {
  for (const TickNumber wrap : {1LL << 16, 1LL << 31, 1LL << 32, 1LL << 40}) {
    ProbeServer server({.start_tick = wrap - 300});
    Tester& player = server.join({.path = {.rtt = 100ms, .duplication = 0.1}});
    EXPECT_EQ(corrections_while_dodging(server, player, 40), 0U);
    EXPECT_GT(player.core().stats().server_tick, wrap);
    EXPECT_NEAR(player.core().stats().snapshots_per_second, 60, 1.5);
    EXPECT_EQ(player.core().stats().decode_errors, 0U);
  }
}

TEST(Timing, AQuantizedFloatIsPredictedExactlyAtAnyFrameRate) {
  for (const int frame_rate : {10, 30, 60, 144}) {
    ProbeServer server;
    Tester& player = server.join({.path = {.rtt = 150ms, .stream = true}, .frame_time = Duration(1s) / frame_rate});
    EXPECT_EQ(corrections_while_dodging(server, player, 60), 0U) << frame_rate << " frames a second";
  }
}

TEST(Timing, InputsLeadByLittleMoreThanTheWayUp) {
  ProbeServer server;
  Tester& player = server.join({.path = {.rtt = 200ms}});
  server.run_for(5s);
  const TimePoint pressed = server.now();
  player.input.move = 1;
  while (server.walker(player).x == 0) server.step();
  EXPECT_LE(server.now() - pressed, 100ms + 50ms);
}

TEST(Timing, TheLeadAdaptsToLagJitterAndLoss) {
  ProbeServer server;
  Tester& player = server.join({.path = {.rtt = 20ms}});
  player.core().link().set_conditions({.lag = 300ms, .jitter = 40ms, .loss = 0.05});
  server.run_for(5s);
  EXPECT_NEAR(player.core().stats().ping_ms, 360, 30);
  EXPECT_LE(corrections_while_dodging(server, player, 200), 4U);

  player.core().link().set_conditions({});
  server.run_for(12s);
  const TimePoint pressed = server.now();
  const float before = server.walker(player).x;
  player.input.move = 1;
  while (server.walker(player).x == before) server.step();
  EXPECT_LE(server.now() - pressed, 10ms + 50ms);
}

TEST(Timing, EachPressCountsOnceThroughLoss) {
  for (const bool stream : {false, true}) {
    ProbeServer server;
    const PathConditions path{.rtt = 200ms, .jitter = 30ms, .loss = stream ? 0.1 : 0.2, .stream = stream};
    Tester& player = server.join({.path = path, .frame_time = 4ms});
    for (int i = 0; i < 300; ++i) {
      player.input.press = true;
      server.run_for(120ms);
    }
    server.run_for(3s);
    EXPECT_EQ(server.walker(player).presses, 300) << (stream ? "on a stream" : "on datagrams");
  }
}

}  // namespace
}  // namespace tickline::testing
