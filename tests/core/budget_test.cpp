#include "core/camp.hpp"
#include "sim/state_check.hpp"

namespace tickline::testing {
namespace {

/// Counts the snapshots that a client is sent.
struct Meter {
  explicit Meter(SimulatedClient& client) {
    client.watch_downlink = [this](Bytes packet) {
      if (type_of(packet) != MessageType::snapshot) return;
      ++packets;
      bytes += packet.size();
    };
  }
  std::size_t packets = 0;
  std::size_t bytes = 0;
};

/// Half of them beside the origin, and half at the edge of its sight. All jitter for ever.
void add_restless_herd(Camp& camp, int count) {
  for (int i = 0; i < count; ++i) add_deer(camp, {0, i % 2 == 0 ? 1.F : 19.F, 0});
  camp.script = [&camp](auto& tick) {
    for (auto& deer : camp.deer) deer.position.x = tick.random().number(-2, 2).to_float();
  };
}

struct Fly {
  bool lit = false;
  static constexpr void fields(auto& self, auto& field) { field("lit", self.lit); }
};

/// Its changes are so small that skipping the rows between them costs as much again.
struct Meadow {
  using Input = Camp::Input;
  Table<Fly, 12000> flies;
  bool blinking = false;

  static constexpr void fields(auto& self, auto& field) { field("flies", self.flies); }
  void step(Tick<Input>& /*tick*/) {
    for (auto& fly : flies) fly.lit = fly.lit != (blinking && std::to_underlying(fly.id()) % 4 == 0);
  }
};

TEST(Budget, IsKeptAndUsedWhileNothingStarvesAndTheNearAreFresher) {
  for (const bool stream : {true, false}) {
    RoomOf<Camp> server({.max_snapshot_bytes_per_second = 6000});
    add_restless_herd(server.game, 200);
    auto& player = server.join({.rtt = 40ms, .stream = stream});
    server.run_for(1s);
    const Meter meter(player.client);
    const Replica& replica = *player.client.core().replica();
    const std::size_t section = replica.model().find_table("deer").value_or(0);
    std::array<TickNumber, 2> total_age{};
    Staleness staleness;
    player.on_frame = [&] {
      staleness.add(replica);
      for (const Track& track : replica.tracks(section)) {
        total_age.at(replica.model().sections()[section].index_of(track.row(0), 0) % 2) +=
            replica.tick() - track.span(0).last;
      }
      EXPECT_EQ(replica.tracks(section + 1)[0].span(0).last, replica.tick()) << "the avatar always goes, also at rest";
    };
    server.game.script = [&, herd = server.game.script](auto& tick) {
      herd(tick);
      if (tick.number() % 60 < 30) server.game.scouts.begin()->position.x = tick.random().number(-1, 1);
    };
    server.run_for(5s);
    EXPECT_LE(meter.bytes, 5 * 6000 + 200U);
    EXPECT_GE(meter.bytes, 5 * 5500U);
    EXPECT_EQ(player.world().deer.size(), 200U);
    EXPECT_LT(staleness.most, 60);
    EXPECT_LT(2 * total_age[0], total_age[1]);
  }
}

TEST(Budget, ARowLargerThanASnapshotsShareStillGoes) {
  RoomOf<Camp> server({.max_snapshot_bytes_per_second = 1000}, 1, 240);
  add_restless_herd(server.game, 4);
  auto& player = server.join();
  player.input.move = 1;
  Entity<Deer>& deer = *server.game.deer.begin();
  deer.story = std::string(600, 'x');
  server.game.script = [&](auto& tick) { server.game.scouts.begin()->position.x = tick.random().number(-1, 1); };
  const Meter meter(player.client);
  server.run_for(3s);
  EXPECT_EQ(player.world().deer.find(deer.id())->story, deer.story);
  EXPECT_LE(meter.bytes, 3 * 1000 + 200U);
  EXPECT_EQ(player.client.core().link().status(), Status::connected);
}

TEST(Budget, ADeadRowIsRemovedThoughItsSlotKeepsFillingAndEmptying) {
  for (const bool stream : {true, false}) {
    RoomOf<Camp> server({.max_snapshot_bytes_per_second = 2000});
    const EntityId first = add_deer(server.game, {}).id();
    add_restless_herd(server.game, 200);
    auto& player = server.join({.rtt = 40ms, .stream = stream});
    server.run_for(5s);
    ASSERT_NE(player.world().deer.find(first), nullptr);
    EntityId latest = first;
    server.game.script = [&, herd = server.game.script](auto& tick) {
      herd(tick);
      server.game.deer.despawn(latest);
      if (tick.number() % 4 == 0) latest = add_deer(server.game, {}).id();
    };
    server.run_for(10s);
    EXPECT_EQ(player.world().deer.find(first), nullptr);
  }
}

TEST(Budget, ASnapshotOfScatteredSmallChangesKeepsToItsLimit) {
  RoomOf<Meadow> server;
  while (server.game.flies.spawn() != nullptr) continue;
  auto& player = server.join();
  server.run_for(1s);
  std::map<std::uint16_t, std::size_t> bytes_by_tick;
  player.client.watch_downlink = [&](Bytes packet) {
    BitReader in(packet);
    if (type_of(packet) == MessageType::snapshot) bytes_by_tick[SnapshotHeader::read(in).tick] += packet.size();
  };
  server.game.blinking = true;
  server.run_for(500ms);
  const std::size_t most = std::ranges::max(std::views::values(bytes_by_tick));
  EXPECT_GT(most, 1000U);
  EXPECT_LE(most, SnapshotLimits::for_datagrams().tick_bytes);
}

TEST(SendRate, BelowTheTickRateMotionStaysSmoothAndPredictionExact) {
  for (const auto& [most, expected] : {std::pair{25U, 20U}, {10U, 10U}, {4U, 4U}}) {
    for (const bool stream : {true, false}) {
      SCOPED_TRACE(most);
      RoomOf<Camp> server({.max_send_rate = most});
      server.game.script = [&](auto&) { server.game.gate += 1; };
      auto& player = server.join({.rtt = 60ms, .stream = stream});
      server.run_for(3s);
      const Meter meter(player.client);
      player.input.move = 1;
      double drawn = player.world().gate.to_double();
      player.on_frame = [&] {
        const double before = std::exchange(drawn, player.world().gate.to_double());
        ASSERT_NEAR(drawn - before, 1, 0.15);
      };
      server.run_for(5s);
      EXPECT_EQ(meter.packets, 5 * expected);
      EXPECT_EQ(player.client.core().stats().corrections, 0U);
      EXPECT_NEAR(player.client.core().stats().ping_ms, 60, 5);
      EXPECT_NEAR(player.client.core().stats().interpolation_delay_ms, 1000.0 / expected, 10);
    }
  }
}

struct Thrifty : Probe {
  static constexpr int send_rate = 30;
  static constexpr int snapshot_bytes_per_second = 2000;
};

TEST(SendRate, AGameMaySetItsOwn) {
  EXPECT_EQ(game_of<Thrifty>().type->snapshot_bytes_per_second, 2000U);
  RoomOf<Thrifty> server;
  const Meter meter(server.join().client);
  server.run_for(2s);
  EXPECT_EQ(meter.packets, 60U);
}

}  // namespace
}  // namespace tickline::testing
