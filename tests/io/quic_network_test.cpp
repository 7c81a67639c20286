// Play over a bad network, in virtual time where the client allows it.

#include "io/quic_rig.hpp"

namespace tickline::io::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr Duration tick = 16ms;

/// A snapshot down and an input up on each tick, over a round trip of 100 ms.
class QuicPlay : public ::testing::Test {
 protected:
  QuicPlay() {
    rig.use_virtual_time();
    rig.add_relay().delay = 50ms;
    client = &rig.connect_raw();
    rig.server->receive_on_demand(rig.last());
    rig.run_for(500ms);
  }

  void play(int ticks, std::size_t snapshot_bytes) {
    for (int i = 0; i < ticks; ++i) {
      if (rig.server->queued_bytes(rig.last(), Lane::unreliable) > 0) ++held_back;
      rig.server->send(rig.last(), Lane::unreliable, as_bytes("pong"));
      rig.send(Lane::unreliable, patterned(snapshot_bytes));
      rig.run_for(tick / 2);
      client->connection->send(Lane::unreliable, as_bytes("input"), rig.time());
      client->flush(rig.time());
      if (client->connection->unsent_bytes(Lane::unreliable) > 0) ++held_back;
      rig.run_for(tick / 2);
    }
  }

  std::size_t snapshots() const { return client->datagrams.size() / 2; }

  QuicRig rig;
  RawClient* client = nullptr;
  /// Datagrams that could not leave at once.
  int held_back = 0;
};

TEST_F(QuicPlay, TakesOnePacketEachWayForATick) {
  play(20, 300);
  rig.relay->packets_up = 0;
  rig.relay->packets_down = 0;
  play(600, 300);
  EXPECT_EQ(rig.relay->packets_down, 600);
  EXPECT_EQ(rig.relay->packets_up, 600);
}

class QuicPlayWithLoss : public QuicPlay, public ::testing::WithParamInterface<int> {};

TEST_P(QuicPlayWithLoss, HoldsNoDatagramBack) {
  rig.relay->loss = GetParam() / 100.0;
  play(2000, 1000);
  EXPECT_EQ(held_back, 0);
  const double expected = 2000 * (1 - rig.relay->loss);
  EXPECT_NEAR(static_cast<double>(snapshots()), expected, 70);
  EXPECT_NEAR(static_cast<double>(rig.packets.size()), expected, 70);
}

INSTANTIATE_TEST_SUITE_P(Percent, QuicPlayWithLoss, ::testing::Values(5, 10, 20), ::testing::PrintToStringParamName());

TEST_F(QuicPlay, ResumesAfterAnOutageThatFilledTheWindow) {
  play(10, 1000);
  rig.relay->loss = 1;
  play(120, 1000);
  EXPECT_GT(held_back, 0);
  EXPECT_LT(rig.server->queued_bytes(rig.last(), Lane::unreliable), 5000);
  rig.relay->loss = 0;
  play(120, 1000);

  const std::size_t before = snapshots();
  play(100, 1000);
  EXPECT_NEAR(static_cast<double>(snapshots() - before), 100, 2);
}

TEST_F(QuicPlay, GoesOnBesideMegabytesOfMessages) {
  const std::string message = patterned(1'000'000);
  for (int i = 0; i < 3; ++i) rig.send(Lane::reliable, message);
  EXPECT_GT(rig.server->queued_bytes(rig.last(), Lane::reliable), 2'900'000);
  play(400, 500);
  EXPECT_EQ(held_back, 0);
  EXPECT_GE(snapshots(), 395);

  quic::PacketReader reader(message.size());
  reader.feed(client->streams[0]);
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(as_text(reader.next().value_or(Bytes())) == message);
}

TEST_F(QuicPlay, GoesOnBesideBulkUnderLoss) {
  rig.relay->loss = 0.05;
  rig.send(Lane::reliable, patterned(1'000'000));
  play(1000, 500);
  EXPECT_LE(held_back, 10);
  EXPECT_GT(snapshots(), 900);
  EXPECT_GT(client->streams[0].size(), 500'000);
}

TEST_F(QuicPlay, SurvivesANatThatRebinds) {
  for (int round = 0; round < 5; ++round) {
    rig.relay->rebind();
    const std::size_t before = snapshots();
    play(100, 200);
    EXPECT_GT(snapshots() - before, 85) << "round " << round;
  }
  EXPECT_EQ(rig.opened.size(), 1);
  EXPECT_THAT(rig.closed, IsEmpty());
}

TEST(QuicNetwork, TheClientConnectsAndKeepsOrderThroughHeavyLoss) {
  QuicRig rig({.handshake_timeout = 1min});
  rig.add_relay().loss = 0.2;
  TestClient& client = rig.connect();
  std::vector<std::string> sent;
  for (std::size_t i = 0; i < 100; ++i) {
    sent.push_back(patterned(1 + 13 * i, i));
    client.send(Lane::reliable, sent.back());
    rig.send(Lane::reliable, sent.back());
    rig.step();
  }
  ASSERT_TRUE(rig.run_until([&] { return rig.packets.size() == 100 && client.packets.size() == 100; }));
  EXPECT_TRUE(rig.packets == sent);
  EXPECT_TRUE(client.packets == sent);
}

TEST(QuicNetwork, TheClientKeepsItsConnectionOnNewSockets) {
  QuicRig rig;
  TestClient& client = rig.connect();
  // More moves than the server gives spare IDs for, some in quick succession.
  for (std::size_t round = 1; round <= 10; ++round) {
    if (round % 2 == 0) rig.run_for(20ms);
    client.client->change_socket();
    client.send(Lane::reliable, "here");
    rig.send(Lane::reliable, "there");
    ASSERT_TRUE(rig.run_until([&] { return rig.packets.size() == round && client.packets.size() == round; })) << round;
  }
  EXPECT_EQ(rig.opened.size(), 1);
  EXPECT_THAT(rig.closed, IsEmpty());
}

TEST(QuicNetwork, AWildcardServerAnswersFromTheAddressThatWasAsked) {
  for (const char* wildcard : {"0.0.0.0", "::"}) {
    QuicRig rig({.endpoint = endpoint_of(wildcard)}, {.limit_loopback = true});
    // A client's socket is connected, so it would not hear an answer from 127.0.0.1.
    TestClient& client = rig.connect("127.0.0.5");
    rig.send(Lane::reliable, patterned(20'000));
    ASSERT_TRUE(rig.run_until([&] { return !client.packets.empty(); }));
    EXPECT_EQ(rig.peers[0].address, "127.0.0.1");
  }
}

TEST(QuicNetwork, WorksOverIpv6) {
  QuicRig rig({.endpoint = endpoint_of("::")});
  rig.connect("::1").send(Lane::unreliable, "six");
  ASSERT_TRUE(rig.run_until([&] { return !rig.packets.empty(); }));
  EXPECT_THAT(rig.packets, ElementsAre("six"));
}

}  // namespace
}  // namespace tickline::io::testing
