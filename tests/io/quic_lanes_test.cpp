#include <thread>

#include "io/quic/guest_protocol.hpp"
#include "io/quic_rig.hpp"

namespace tickline::io::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

TEST(QuicLanes, CarryPacketsBothWays) {
  QuicRig rig;
  TestClient& client = rig.connect();
  EXPECT_TRUE(ConnectionIds::is_quic(rig.last()));
  EXPECT_FALSE(rig.peers[0].stream);
  EXPECT_EQ(rig.peers[0].address, "");

  client.send(Lane::reliable, "hello");
  client.send(Lane::unreliable, patterned(1000));
  rig.send(Lane::reliable, "welcome");
  rig.send(Lane::unreliable, patterned(1000, 1));
  ASSERT_TRUE(rig.run_until([&] { return rig.packets.size() == 2 && client.packets.size() == 2; }));
  EXPECT_THAT(rig.packets, UnorderedElementsAre("hello", patterned(1000)));
  EXPECT_THAT(client.packets, UnorderedElementsAre("welcome", patterned(1000, 1)));
  EXPECT_GT(client.client->bytes_read(), 1000);
  EXPECT_GT(client.client->bytes_sent(), 2200);
}

TEST(QuicLanes, TakePacketsUpToTheLimitAndNoLarger) {
  QuicRig rig({.max_message_bytes = 5000});
  TestClient& client = rig.connect();
  client.send(Lane::reliable, patterned(5000));
  rig.send(Lane::reliable, patterned(limits::client_message_bytes));
  ASSERT_TRUE(rig.run_until([&] { return !rig.packets.empty() && !client.packets.empty(); }));
  EXPECT_TRUE(rig.packets[0] == patterned(5000));
  EXPECT_TRUE(client.packets[0] == patterned(limits::client_message_bytes));

  client.send(Lane::reliable, patterned(5001));
  ASSERT_TRUE(rig.run_until([&] { return client.close_reason.has_value(); }));
  EXPECT_THAT(*client.close_reason, HasSubstr("over the limit of 5000 bytes"));
  EXPECT_THAT(rig.closed, ElementsAre(rig.last()));
  EXPECT_EQ(rig.packets.size(), 1);

  TestClient& second = rig.connect();
  rig.send(Lane::reliable, patterned(limits::client_message_bytes + 1));
  ASSERT_TRUE(rig.run_until([&] { return second.close_reason && rig.closed.size() == 2; }));
  EXPECT_THAT(*second.close_reason, HasSubstr("over the limit of 1048576 bytes"));
}

TEST(QuicLanes, SendWhatFitsNoDatagramOnTheStream) {
  QuicRig rig;
  TestClient& client = rig.connect();
  rig.send(Lane::unreliable, patterned(3000));
  ASSERT_TRUE(rig.run_until([&] { return !client.packets.empty(); }));
  EXPECT_THAT(client.packets, ElementsAre(patterned(3000)));
}

TEST(QuicLanes, TellTheListenerWhenAPacketArrived) {
  QuicRig rig;
  TestClient& client = rig.connect();
  // The kernel starts stamping a moment after it is asked to, so the first few may lack a stamp.
  EXPECT_TRUE(rig.run_until([&] {
    client.send(Lane::unreliable, "input");
    std::this_thread::sleep_for(30ms);
    const TimePoint polled_at = now();
    rig.server->poll(rig, polled_at);
    return !rig.packets.empty() && polled_at - rig.last_arrival >= 25ms;
  }));
}

TEST(QuicLanes, WakeTheServerOnlyUntilATickReadsForThem) {
  QuicRig rig;
  EXPECT_EQ(rig.server->next_deadline(), TimePoint::max());
  rig.connect();
  EXPECT_NE(rig.server->wake_source(), nullptr);
  rig.server->receive_on_demand(rig.last());
  EXPECT_EQ(rig.server->wake_source(), nullptr);
  EXPECT_LE(rig.server->next_deadline(), now() + 50ms);
  rig.server->close(rig.last(), "done");
  EXPECT_NE(rig.server->wake_source(), nullptr);
}

TEST(QuicLanes, WakeTheServerDespiteTicksWhileAGuestProtocolIsUrgent) {
  struct Guest : GuestProtocol {
    bool take(const quic::Arrival& /*arrival*/, quic::SendBatch& /*answers*/, TimePoint /*now*/) override {
      return false;
    }
    void maintain(TimePoint /*now*/) override {}
    bool urgent(TimePoint /*now*/) const override { return busy; }
    bool busy = false;
  };
  const auto guest = std::make_shared<Guest>();
  QuicRig rig({.guest = guest});
  rig.connect();
  rig.server->receive_on_demand(rig.last());
  EXPECT_EQ(rig.server->wake_source(), nullptr);
  guest->busy = true;
  EXPECT_NE(rig.server->wake_source(), nullptr);
}

TEST(QuicLanes, AreReadDuringALongRunOfTicksWithoutTellingOfOthers) {
  QuicRig rig;
  TestClient& unseated = rig.connect();
  TestClient& seated = rig.connect();
  rig.server->receive_on_demand(rig.last());
  unseated.send(Lane::unreliable, "hello");
  seated.send(Lane::unreliable, "input");
  for (int i = 0; i < 100'000; ++i) rig.server->receive(rig.last(), rig, now());
  EXPECT_THAT(rig.packets, ElementsAre("input"));
  rig.step();
  EXPECT_THAT(rig.packets, ElementsAre("input", "hello"));
}

TEST(QuicClosing, DeliversTheRefusalFirstEvenUnderLoss) {
  QuicRig rig;
  UdpRelay& relay = rig.add_relay();
  TestClient& client = rig.connect();
  relay.loss = 1;
  rig.server->send(rig.last(), Lane::reliable, as_bytes("the room is full"));
  rig.server->close(rig.last(), "room_full");
  EXPECT_EQ(rig.server->connection_count(), 0);
  rig.step();
  relay.loss = 0;
  ASSERT_TRUE(rig.run_until([&] { return client.close_reason.has_value(); }));
  EXPECT_THAT(client.packets, ElementsAre("the room is full"));
  EXPECT_THAT(*client.close_reason, HasSubstr("room_full"));
  EXPECT_THAT(rig.closed, IsEmpty());
}

TEST(QuicClosing, ForgetsAClientThatNeverAcknowledges) {
  QuicRig rig({.idle_timeout = 1h}, {.max_connections = 1});
  UdpRelay& relay = rig.add_relay();
  rig.connect();
  relay.loss = 1;
  rig.server->send(rig.last(), Lane::reliable, as_bytes("goodbye"));
  rig.server->close(rig.last(), "kicked");
  EXPECT_TRUE(rig.run_until([&] { return rig.server->next_deadline() == TimePoint::max(); }));
  EXPECT_TRUE(rig.limits.admit({}).has_value());
}

TEST(QuicClosing, GetsTheLeaveOutWithoutAnotherPoll) {
  QuicRig rig({.idle_timeout = 1h});
  TestClient& client = rig.connect();
  client.send(Lane::reliable, "leave");
  client.client.reset();
  for (const TimePoint end = now() + 30s; rig.closed.empty() && now() < end;) rig.server->poll(rig, now());
  EXPECT_THAT(rig.packets, ElementsAre("leave"));
  EXPECT_THAT(rig.closed, ElementsAre(rig.last()));
}

TEST(QuicClosing, RepeatsALostLeaveWhileTheLoopRuns) {
  QuicRig rig({.idle_timeout = 1h});
  UdpRelay& relay = rig.add_relay();
  TestClient& client = rig.connect();
  rig.send(Lane::reliable, "welcome");
  ASSERT_TRUE(rig.run_until([&] { return !client.packets.empty(); }));
  relay.loss = 1;
  client.send(Lane::reliable, "leave");
  client.client.reset();
  rig.step();
  relay.loss = 0;
  ASSERT_TRUE(rig.run_until([&] { return !rig.closed.empty(); }));
  EXPECT_THAT(rig.packets, ElementsAre("leave"));
  EXPECT_FALSE(client.close_reason);
}

TEST(QuicClosing, ShutdownDeliversAndSaysWhy) {
  QuicRig rig;
  TestClient& client = rig.connect();
  rig.server->send(rig.last(), Lane::reliable, as_bytes("stopping"));
  rig.server.reset();
  client.send(Lane::unreliable, "draws an ICMP error");
  ASSERT_TRUE(rig.run_until([&] { return client.close_reason.has_value(); }));
  EXPECT_THAT(client.packets, ElementsAre("stopping"));
  EXPECT_THAT(*client.close_reason, HasSubstr("shutting down"));
}

TEST(QuicClosing, AHandlerMayDestroyItsClient) {
  QuicRig rig;
  std::optional<QuicClient> client;
  int packets = 0;
  client.emplace(rig.loop, QuicTarget{"127.0.0.1", rig.server->port(), Trust::by_pin({rig.credentials->hash()})},
                 Handlers{.on_packet = [&](Bytes) {
                   ++packets;
                   client.reset();
                 }});
  ASSERT_TRUE(rig.run_until([&] { return !rig.opened.empty(); }));
  rig.server->send(rig.last(), Lane::reliable, as_bytes("one"));
  rig.send(Lane::reliable, "two");
  ASSERT_TRUE(rig.run_until([&] { return !rig.closed.empty(); }));
  EXPECT_EQ(packets, 1);
}

TEST(QuicClosing, KeepsAQuietConnectionAndEndsADeadOne) {
  QuicRig rig({.idle_timeout = 1s});
  UdpRelay& relay = rig.add_relay();
  TestClient& client = rig.connect();
  rig.run_for(2500ms);
  EXPECT_THAT(rig.closed, IsEmpty());
  EXPECT_FALSE(client.close_reason);

  relay.loss = 1;
  ASSERT_TRUE(rig.run_until([&] { return client.close_reason && !rig.closed.empty(); }));
  EXPECT_THAT(*client.close_reason, HasSubstr("went silent"));
}

}  // namespace
}  // namespace tickline::io::testing
