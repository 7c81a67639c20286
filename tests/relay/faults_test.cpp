#include <cstdlib>

#include "relay/relay_server.hpp"

namespace tickline::testing {
namespace {

void expect_each_note_once(RelayServer& server) {
  for (const Guest& guest : server.guests) {
    EXPECT_EQ(guest.status(), Status::connected) << guest.error().message;
    EXPECT_EQ(guest.core().stats().seats_lost, 0);
    const Tally::Counts& counts = server.guests.front().counts_of(guest);
    EXPECT_EQ(counts.joins, 1);
    EXPECT_EQ(counts.notes, guest.notes_sent);
    EXPECT_EQ(counts.notes_in_order, guest.notes_sent);
  }
}

TEST(RelayFaults, AKillLosesNoTickThatAClientSaw) {
  RelayServer server;
  Guest& guest = server.join({.path = {.rtt = 60ms}});
  server.disk.sync_interval = 1h;
  server.run_for(1s);
  guest.send_note(server.sim.now());
  const TickNumber seen = guest.core().confirmed_tick();
  server.restart();
  EXPECT_GE(server.session_of(guest).sealed_tick(), seen);
  server.run_for(3s);
  EXPECT_EQ(guest.count(RelayEventKind::rewound), 0);
  EXPECT_EQ(guest.core().stats().reconnects, 1);
  expect_each_note_once(server);
  server.expect_agreement();
}

TEST(RelayFaults, APowerLossRewindsClientsAndTheirCommandsRunAgain) {
  // The client comes back to a shorter log, or to one that has grown past its place with other ticks.
  for (const Duration away : {0s, 5s}) {
    RelayServer server;
    Guest& guest = server.join({.path = {.rtt = 60ms}});
    server.disk.sync_interval = 1h;
    server.run_for(1s);
    guest.send_note(server.sim.now());
    server.run_for(2s);
    const TickNumber durable = guest.core().stats().durable_tick;
    server.sim.kill_server();
    server.log_of(guest).resize(server.disk.files.begin()->second.durable);
    server.sim.start_server();
    EXPECT_GE(server.session_of(guest).sealed_tick(), durable);
    guest.client().cut = true;
    server.run_for(away);
    guest.client().cut = false;
    server.run_for(4s);
    EXPECT_EQ(guest.count(RelayEventKind::rewound), 1);
    EXPECT_EQ(guest.count(RelayEventKind::caught_up), 2);
    expect_each_note_once(server);
    server.expect_agreement();
  }
}

TEST(RelayFaults, AFullDiskOrAFailedSyncPausesTheSession) {
  for (const bool full : {true, false}) {
    RelayServer server;
    Guest& guest = server.join({.path = {.rtt = 60ms}});
    (full ? server.disk.full : server.disk.syncs_fail) = true;
    const TickNumber sealed = server.session_of(guest).sealed_tick();
    guest.send_note(server.sim.now());
    server.run_for(30s);
    EXPECT_EQ(guest.status(), Status::connected);
    EXPECT_EQ(guest.error().code, full ? "disk_full" : "disk_failed");
    EXPECT_EQ(guest.core().confirmed_tick(), sealed);
    EXPECT_THAT(server.lines, ::testing::ElementsAre(::testing::HasSubstr("is paused, as the disk")));

    server.disk.full = server.disk.syncs_fail = false;
    server.run_for(3s);
    const std::uint64_t replaced = guest.core().stats().inputs_replaced;
    server.run_for(1s);
    EXPECT_FALSE(guest.core().link().error());
    EXPECT_NEAR(static_cast<double>(guest.core().confirmed_tick() - sealed), 4 * 60, 20);
    EXPECT_EQ(guest.core().stats().inputs_replaced, replaced);
    EXPECT_EQ(guest.core().stats().reconnects, 0);
    expect_each_note_once(server);
    server.expect_agreement();
  }
}

TEST(RelayFaults, ASlowRecoveryDoesNotUseUpTheGracePeriod) {
  RelayServer server({.grace_period = 5s});
  server.join();
  server.restart(0s);
  server.sim.stall_server(8s);
  server.run_for(11s);
  expect_each_note_once(server);
}

TEST(RelayFaults, ANewcomerIsToldOfAFullDisk) {
  RelayServer server;
  server.disk.full = true;
  EXPECT_EQ(server.join().error().code, "disk_full");
}

TEST(RelayFaults, InputsKeepTheirTicksAcrossTheWiresWrap) {
  RelayServer server;
  const Guest& guest = server.join({.path = {.rtt = 40ms}});
  server.add_to_log_behind_its_back([](LogWriter& writer) {
    while (writer.roster().tick() < 65536 - 300) writer.add_tick({});
  });
  server.run_for(3s);
  const std::uint64_t replaced = guest.core().stats().inputs_replaced;
  server.run_for(4s);
  EXPECT_GT(guest.core().confirmed_tick(), 65536);
  EXPECT_EQ(guest.core().stats().inputs_replaced, replaced);
  EXPECT_EQ(guest.status(), Status::connected);
}

TEST(RelayFaults, ARoundsResultWaitsForTheDiskAndForAPlayerWhoDropped) {
  RelayServer server;
  RelaySetup setup = tally_setup();
  setup.request.round_seconds = 4;
  const Guest& steady = server.add({}, setup);
  const Guest& dropper = server.add({.path = {.rtt = 100ms}}, setup);
  server.run_for(3500ms);
  const std::string id = steady.core().log_id();
  server.disk.sync_interval = 1500ms;
  server.run_for(400ms);
  dropper.client().break_connection();
  server.run_for(700ms);
  EXPECT_EQ(steady.core().confirmed_tick(), steady.core().header()->last_tick);
  EXPECT_EQ(steady.count(RelayEventKind::round_over), 0);
  server.run_for(1500ms);
  EXPECT_EQ(steady.count(RelayEventKind::round_over), 1);
  EXPECT_EQ(dropper.count(RelayEventKind::round_over), 1);
  const LogVerdict verdict = server.verify(id);
  for (const PlayerVerdict& player : verdict.players) EXPECT_EQ(player.vouched_to, verdict.last_tick);
}

TEST(RelayFaults, TwoClientsOfOneKeyNeverBlameTheRelay) {
  RelayServer server;
  const auto lose_network = [&](const Guest& guest) {
    guest.client().break_connection();
    server.run_for(5ms);
    guest.client().cut = true;
  };
  const Guest& first = server.join({.key = 7});
  lose_network(first);
  const Guest& second = server.join({.key = 7});
  lose_network(second);
  first.client().cut = false;
  server.run_for(2s);
  ASSERT_EQ(first.status(), Status::connected);
  lose_network(first);
  second.client().cut = false;
  server.run_for(2s);
  EXPECT_EQ(second.status(), Status::connected) << second.error().message;
}

void strike(RelayServer& server, Random& random) {
  Guest& victim = server.guests[random.next() % server.guests.size()];
  const Duration length = random.integer(1, 3000) * 1ms;
  const auto hold = [&](bool& fault) {
    fault = true;
    server.run_for(length);
    if (random.chance(0.3)) server.restart(100ms, random.chance(0.5));
    fault = false;
  };
  switch (random.integer(0, 6)) {
    case 0:
      server.restart(length);
      break;
    case 1:
      server.restart(length, true);
      break;
    case 2:
      hold(server.disk.full);
      break;
    case 3:
      hold(server.disk.syncs_fail);
      break;
    case 4:
      hold(victim.client().cut);
      break;
    case 5:
      server.sim.stall_server(length);
      break;
    default:
      victim.client().break_connection(length);
  }
}

/// TICKLINE_SEEDS=1000 gives the full run.
TEST(RelayFaults, SeededKillsPowerLossesAndFullDisks) {
  const char* wanted = std::getenv("TICKLINE_SEEDS");  // NOLINT(concurrency-mt-unsafe): there is one thread.
  const std::uint64_t seeds = wanted != nullptr ? std::stoull(wanted) : 15;
  int rewinds = 0;
  for (std::uint64_t seed = 1; seed <= seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    RelayServer server({}, seed);
    server.disk.sync_interval = random.integer(100, 1500) * 1ms;
    bool busy = true;
    for (int i = random.integer(2, 4); i > 0; --i) {
      Guest& guest = server.add({.path = {.rtt = random.integer(0, 250) * 1ms,
                                          .jitter = random.integer(0, 30) * 1ms,
                                          .loss = random.integer(0, 20) / 100.0,
                                          .duplication = 0.02,
                                          .stream = random.chance(0.4)}});
      guest.on_frame = [&] {
        guest.input = {.speed = random.chance(0.2) ? random.integer(-9, 9) : guest.input.speed,
                       .press = random.chance(0.02)};
        if (busy && random.chance(0.05)) guest.send_note(server.sim.now());
      };
    }
    server.run_for(5s);
    for (int fault = 0; fault < 8; ++fault) {
      TickNumber durable = 0;
      for (const Guest& guest : server.guests) durable = std::max(durable, guest.core().stats().durable_tick);
      strike(server, random);
      ASSERT_GE(server.session_of(server.guests.front()).sealed_tick(), durable);
      server.run_for(random.integer(1, 3000) * 1ms);
    }
    busy = false;
    server.run_for(15s);

    expect_each_note_once(server);
    server.expect_agreement();
    const LogVerdict verdict = server.verify(server.guests.front().core().log_id());
    for (const PlayerVerdict& player : verdict.players) EXPECT_GT(player.vouched_to, verdict.last_tick - 12L * 60);
    for (const Guest& guest : server.guests) rewinds += guest.count(RelayEventKind::rewound);
  }
  EXPECT_GT(rewinds, 0);
  RecordProperty("rewinds", rewinds);
}

}  // namespace
}  // namespace tickline::testing
