#include <malloc.h>

#include "io/quic_rig.hpp"
#include "io/test_authority.hpp"

namespace tickline::io::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string failure_of(QuicRig& rig, TestClient& client) {
  rig.run_until([&] { return client.close_reason.has_value(); });
  return client.close_reason.value_or("");
}

/// The first packet that waits on the client's socket.
Buffer answer_to(const RawClient& client) {
  Buffer packet(1500);
  packet.resize(static_cast<std::size_t>(
      std::max<ssize_t>(0, recv(client.socket.descriptor().number(), packet.data(), packet.size(), 0))));
  return packet;
}

bool is_retry(const Buffer& packet) { return !packet.empty() && (packet[0] & 0xb0) == 0xb0; }

/// Sends one Initial from each of so many new sockets, as forged sources would, and counts the Retry answers.
std::size_t abandon_handshakes(QuicRig& rig, std::size_t count) {
  std::size_t retries = 0;
  for (std::size_t i = 0; i < count; ++i) {
    RawClient& client = rig.add_raw_client();
    client.flush(rig.time());
    client.paused = true;
    Buffer answer;
    rig.run_until([&] { return !(answer = answer_to(client)).empty(); });
    if (is_retry(answer)) ++retries;
    rig.raw_clients.pop_back();
  }
  return retries;
}

TEST(QuicTrust, RefusesACertificateThatIsNotThePinnedOne) {
  QuicRig rig;
  TestClient& client = rig.add_client("127.0.0.1", Trust::by_pin({CertificateHash{1, 2, 3}}));
  EXPECT_THAT(failure_of(rig, client), HasSubstr("certificate"));
  EXPECT_TRUE(client.client->refused_certificate());
  EXPECT_FALSE(client.opened);
  EXPECT_THAT(rig.opened, IsEmpty());
}

TEST(QuicTrust, ChecksTheChainAndTheName) {
  const TestAuthority authority;
  auto credentials = authority.credentials({"localhost"});
  std::vector<std::string> names;
  QuicRig rig({.credentials = [&names, credentials](std::string_view name) {
    names.emplace_back(name);
    return credentials;
  }});

  for (TestClient* wrong :
       {&rig.add_client("127.0.0.1", authority.trust()), &rig.add_client("localhost", TestAuthority().trust())}) {
    EXPECT_THAT(failure_of(rig, *wrong), HasSubstr("certificate"));
    EXPECT_TRUE(wrong->client->refused_certificate());
  }
  EXPECT_THAT(rig.opened, IsEmpty());

  rig.add_client("localhost", authority.trust());
  EXPECT_TRUE(rig.run_until([&] { return !rig.opened.empty(); }));
  EXPECT_EQ(names.back(), "localhost");
  EXPECT_THAT(names, ::testing::Not(Contains("127.0.0.1")));
}

TEST(QuicHandshake, SaysWhenNothingListens) {
  QuicRig rig;
  TestClient& client = rig.add_client("localhost");
  rig.server.reset();
  EXPECT_THAT(failure_of(rig, client), HasSubstr("is the server running?"));
  EXPECT_FALSE(client.client->refused_certificate());
}

TEST(QuicHandshake, SaysWhenThePortIsTaken) {
  QuicRig rig;
  const auto second = QuicServer::listen({.endpoint = endpoint_of("127.0.0.1", rig.server->port()),
                                          .credentials = [&](std::string_view) { return rig.credentials; }},
                                         rig.limits, rig.ids);
  ASSERT_FALSE(second);
  EXPECT_EQ(second.error().code, "port_in_use");
}

TEST(QuicHandshake, RefusesAnotherProtocol) {
  QuicRig rig;
  const RawClient& client = rig.add_raw_client("smtp");
  ASSERT_TRUE(rig.run_until([&] { return client.connection->ending().has_value(); }));
  EXPECT_THAT(*client.connection->ending(), HasSubstr("application protocol"));
}

TEST(QuicHandshake, WorksWithAnUnderscoreInTheHostsName) {
  QuicRig rig;
  RawClient& client = rig.add_raw_client();
  auto tls =
      quic::TlsSession::for_client(Trust::by_pin({rig.credentials->hash()}), "game_server", quic::native_protocol);
  client.connection = quic::Connection::connect(std::move(tls), client.connection->path(), rig.time());
  rig.run_until([&] { return client.connection->established() || client.connection->ending(); });
  EXPECT_TRUE(client.connection->established());
}

TEST(QuicHandshake, OffersVersionOneToOtherVersions) {
  QuicRig rig;
  RawClient& client = rig.add_raw_client();
  client.paused = true;
  Buffer packet{0xc0, 0x1a, 0x2a, 0x3a, 0x4a, 2, 7, 7, 1, 9};
  // A short packet gets no answer, so the one that comes is to the second.
  for (const std::size_t size : {100U, 1200U}) {
    packet.resize(size);
    ++packet[9];
    send(client.socket.descriptor().number(), packet.data(), packet.size(), 0);
  }
  Buffer answer;
  ASSERT_TRUE(rig.run_until([&] { return !(answer = answer_to(client)).empty(); }));
  EXPECT_EQ(to_hex(Bytes(answer).subspan(1)), "00000000010b02070700000001");
}

TEST(QuicHandshake, TakesTwoHundredClientsAtOnce) {
  QuicRig rig({.handshake_timeout = 1min});
  for (int i = 0; i < 200; ++i) rig.add_client();
  ASSERT_TRUE(rig.run_until([&] { return rig.opened.size() == 200; }));
  for (TestClient& client : rig.clients) client.send(Lane::reliable, "hello");
  EXPECT_TRUE(rig.run_until([&] { return rig.packets.size() == 200; }));
}

TEST(QuicHandshake, AFloodOfInitialsMeetsRetryAndCostsNoMemory) {
  QuicRig rig({.handshake_timeout = 1min, .idle_timeout = 1min});
  EXPECT_EQ(abandon_handshakes(rig, quic::limits::unproved_connections), 0);
  const std::size_t before = mallinfo2().uordblks;
  EXPECT_EQ(abandon_handshakes(rig, 500), 500);
  EXPECT_LT(mallinfo2().uordblks, before + 100'000);

  rig.connect().send(Lane::reliable, "still works");
  EXPECT_TRUE(rig.run_until([&] { return !rig.packets.empty(); }));
}

TEST(QuicHandshake, UnprovedSourcesTakeNoPlaceAndExpire) {
  QuicRig rig({}, {.limit_loopback = true, .max_connections_per_address = 1});
  rig.use_virtual_time();
  abandon_handshakes(rig, 10);
  EXPECT_TRUE(rig.limits.admit(IpAddress::parse("127.0.0.1").value()).has_value());
  EXPECT_TRUE(rig.run_until([&] { return rig.server->next_deadline() == TimePoint::max(); }));
}

TEST(QuicHandshake, ARetryTokenWorksOnlyFromItsAddress) {
  QuicRig rig({.handshake_timeout = 1min, .idle_timeout = 1min});
  abandon_handshakes(rig, quic::limits::unproved_connections);
  UdpRelay& relay = rig.add_relay();
  RawClient& client = rig.add_raw_client();
  client.paused = true;
  client.flush(rig.time());
  ASSERT_TRUE(rig.run_until([&] { return relay.packets_down == 1; }));
  relay.rebind();
  client.paused = false;
  ASSERT_TRUE(rig.run_until([&] { return client.connection->ending().has_value(); }));
  EXPECT_THAT(*client.connection->ending(), HasSubstr("token is not valid"));
}

TEST(QuicHandshake, LimitsRefuseWithTheirReasonWithOrWithoutRetry) {
  QuicRig rig({.handshake_timeout = 1min, .idle_timeout = 1min},
              {.limit_loopback = true, .max_connections_per_address = 1});
  TestClient& first = rig.connect();
  const std::string reason = "127.0.0.1 has reached the limit of 1 connections from one address; close some first";
  EXPECT_THAT(failure_of(rig, rig.add_client()), HasSubstr(reason));
  abandon_handshakes(rig, quic::limits::unproved_connections);
  EXPECT_THAT(failure_of(rig, rig.add_client()), HasSubstr(reason));
  EXPECT_EQ(rig.opened.size(), 1);

  first.client.reset();
  ASSERT_TRUE(rig.run_until([&] { return !rig.closed.empty(); }));
  EXPECT_NO_THROW(rig.connect());
}

TEST(QuicHandshake, AClientThatOpensNoStreamIsClosed) {
  QuicRig rig;
  rig.use_virtual_time();
  const RawClient& client = rig.add_raw_client();
  ASSERT_TRUE(rig.run_until([&] { return client.connection->ending().has_value(); }));
  EXPECT_THAT(*client.connection->ending(), HasSubstr("did not open its stream in time"));
  EXPECT_THAT(rig.opened, IsEmpty());
}

TEST(QuicHandshake, ARestartedServerResetsItsOldClients) {
  QuicRig rig({.idle_timeout = 1h});
  UdpRelay& relay = rig.add_relay();
  TestClient& client = rig.connect();
  const Endpoint endpoint = endpoint_of("127.0.0.1", rig.server->port());
  // As in a crash, the old server's goodbye never arrives.
  relay.loss = 1;
  rig.server.reset();
  rig.step();
  rig.server =
      QuicServer::listen({endpoint, [&](std::string_view) { return rig.credentials; }}, rig.limits, rig.ids).value();
  relay.loss = 0;
  client.send(Lane::reliable, "anyone?");
  EXPECT_THAT(failure_of(rig, client), HasSubstr("may have restarted"));
}

}  // namespace
}  // namespace tickline::io::testing
