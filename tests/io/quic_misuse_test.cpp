// Clients that complete a handshake and then break the rules, and packets that are not QUIC at all.

#include "io/quic_rig.hpp"

namespace tickline::io::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(QuicMisuse, AClientThatNeverReadsIsClosedAtTheQueueLimit) {
  QuicRig rig;
  rig.use_virtual_time();
  RawClient& client = rig.connect_raw();
  client.grants = false;
  const std::string message = patterned(100'000);
  std::size_t most_queued = 0;
  ASSERT_TRUE(rig.run_until([&] {
    rig.send(Lane::reliable, message);
    most_queued = std::max(most_queued, rig.server->queued_bytes(rig.last(), Lane::reliable));
    return client.connection->ending().has_value();
  }));
  EXPECT_THAT(*client.connection->ending(), HasSubstr("too slow"));
  EXPECT_THAT(rig.closed, ElementsAre(rig.last()));
  EXPECT_LE(most_queued, limits::queued_bytes);
}

TEST(QuicMisuse, DatagramsPassAStreamThatIsNotRead) {
  QuicRig rig;
  rig.use_virtual_time();
  RawClient& client = rig.connect_raw();
  client.grants = false;
  rig.send(Lane::reliable, patterned(1'000'000));
  ASSERT_TRUE(rig.run_until([&] { return client.streams[0].size() == quic::limits::client_window_bytes; }));
  rig.send(Lane::unreliable, "snapshot");
  rig.run_for(2ms);
  EXPECT_THAT(client.datagrams, ElementsAre("snapshot"));
}

TEST(QuicMisuse, TheClientGivesUpOnAServerThatTakesNothing) {
  QuicRig rig;
  TestClient& client = rig.connect();
  for (int i = 0; i < 200; ++i) client.send(Lane::reliable, patterned(8000));
  ASSERT_TRUE(rig.run_until([&] { return client.close_reason.has_value(); }));
  EXPECT_THAT(*client.close_reason, HasSubstr("has stalled"));
}

TEST(QuicMisuse, AnotherStreamEndsTheConnection) {
  for (const bool two_way : {true, false}) {
    QuicRig rig;
    RawClient& client = rig.connect_raw();
    client.start_stream(two_way, as_bytes("\x01x"));
    ASSERT_TRUE(rig.run_until([&] { return client.connection->ending().has_value(); }));
    EXPECT_THAT(*client.connection->ending(), HasSubstr("one stream only"));
    EXPECT_THAT(rig.packets, IsEmpty());
    EXPECT_THAT(rig.closed, ElementsAre(rig.last()));
  }
}

TEST(QuicMisuse, AFloodThatDeliversNothingIsIgnored) {
  QuicRig rig;
  rig.use_virtual_time();
  RawClient& client = rig.connect_raw();
  // 20,000 UDP packets a second, of which every twentieth is a marker.
  const auto markers_heard_among = [&](Bytes filler) {
    rig.packets.clear();
    for (int i = 0; i < 10'000; ++i) {
      client.connection->send(Lane::unreliable, i % 20 == 19 ? as_bytes("marker") : filler, rig.time());
      client.flush(rig.time());
      if (i % 20 == 19) rig.step();
    }
    return std::ranges::count(rig.packets, "marker");
  };
  EXPECT_EQ(markers_heard_among(as_bytes("x")), 500);
  EXPECT_LT(markers_heard_among({}), 100);
}

TEST(QuicMisuse, RandomPacketsDisturbNobodyAndDrawNoLargerAnswer) {
  QuicRig rig;
  TestClient& client = rig.connect();
  RawClient& stranger = rig.add_raw_client();
  stranger.paused = true;
  const int socket = stranger.socket.descriptor().number();
  std::mt19937 random(11);
  Buffer answer(2000);
  for (int i = 0; i < 5000; ++i) {
    Buffer packet(random() % (i % 2 == 0 ? 50 : 1600));
    for (std::uint8_t& byte : packet) byte = static_cast<std::uint8_t>(random());
    // A third get as far as the header of an Initial.
    if (i % 3 == 0 && packet.size() > 30)
      std::ranges::copy(*from_hex("c00000000108010203040506070800004400"), packet.begin());
    send(socket, packet.data(), packet.size(), 0);
    rig.step();
    for (ssize_t size = 0; (size = recv(socket, answer.data(), answer.size(), 0)) > 0;) {
      ASSERT_LT(size, packet.size()) << "packet " << i;
    }
  }
  client.send(Lane::reliable, "unharmed");
  ASSERT_TRUE(rig.run_until([&] { return !rig.packets.empty(); }));
  EXPECT_THAT(rig.packets, ElementsAre("unharmed"));
  EXPECT_EQ(rig.opened.size(), 1);
}

}  // namespace
}  // namespace tickline::io::testing
