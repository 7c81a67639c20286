#include <gmock/gmock.h>

#include <thread>
#include <tickline/rollback/udp_transport.hpp>

#include "base/time.hpp"
#include "p2p/playing.hpp"

namespace tickline::rollback::testing {
namespace {

using ::testing::HasSubstr;

std::string address_of(const UdpTransport& udp, const std::string& host = "127.0.0.1") {
  return host + ":" + std::to_string(udp.port());
}

Packet next_packet(UdpTransport& udp) {
  for (const auto end = Clock::now() + 1min; Clock::now() < end; std::this_thread::sleep_for(1ms)) {
    if (const auto packet = udp.receive().value()) return *packet;
  }
  return {};
}

/// Keeps all that is sent.
struct Tap : Transport {
  Result<Address> resolve(std::string_view text) override { return udp->resolve(text); }
  Result<> send(const Address& to, Bytes packet) override {
    sent += as_text(packet);
    return udp->send(to, packet);
  }
  Result<std::optional<Packet>> receive() override { return udp->receive(); }

  std::shared_ptr<UdpTransport> udp = UdpTransport::open("127.0.0.1:0").value();
  std::string sent;
};

TEST(Udp, APortAloneServesBothFamilies) {
  const auto both = UdpTransport::open().value();
  for (const std::string host : {"127.0.0.1", "[::1]"}) {
    const auto caller = UdpTransport::open(host + ":0").value();
    const Buffer largest(max_packet_bytes, 7);
    ASSERT_TRUE(caller->send(caller->resolve(address_of(*both, host)).value(), largest));
    const Packet packet = next_packet(*both);
    EXPECT_TRUE(std::ranges::equal(packet.bytes, largest));
    EXPECT_EQ(packet.from, both->resolve(address_of(*caller, host)).value());
    ASSERT_TRUE(both->send(packet.from, as_bytes("back")));
    EXPECT_EQ(as_text(next_packet(*caller).bytes), "back");
  }
  EXPECT_EQ(both->resolve(" localhost:5\n").value(), both->resolve("[::ffff:127.0.0.1]:5").value());
}

TEST(Udp, APeerThatHasClosedIsOnlyLoss) {
  const auto udp = UdpTransport::open("127.0.0.1:0").value();
  const Address gone = udp->resolve(address_of(*UdpTransport::open("127.0.0.1:0").value())).value();
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(udp->send(gone, as_bytes("anybody?")));
    EXPECT_FALSE(udp->receive().value());
  }
}

TEST(Udp, ErrorsNameTheCauseAndTheFix) {
  const auto udp = UdpTransport::open("127.0.0.1:0").value();
  EXPECT_THAT(UdpTransport::open(std::to_string(udp->port())).error().message, HasSubstr("or choose another"));
  EXPECT_THAT(UdpTransport::open("192.0.2.1:0").error().message, HasSubstr("give an address of this machine"));
  EXPECT_THAT(UdpTransport::open("70000").error().message, HasSubstr("a port up to 65535"));
  for (const char* text : {"", "127.0.0.1", "127.0.0.1:", ":7", "::1:7", "[::1]", "127.0.0.1:-1", "127.0.0.1:65536"})
    EXPECT_THAT(udp->resolve(text).error().message, HasSubstr("is not an address")) << text;
  EXPECT_THAT(udp->resolve("127.0.0.1:0").error().message, HasSubstr("names no machine"));
  EXPECT_THAT(udp->resolve("0.0.0.0:7").error().message, HasSubstr("names no machine"));
  EXPECT_THAT(udp->resolve("[::1]:7").error().message, HasSubstr("can't be reached from an IPv4 address"));
  EXPECT_EQ(P2PSession::create({.network = {.listen = address_of(*udp)}}).error().kind, ErrorKind::socket_failure);
}

TEST(Udp, TwoPlayersAndASpectatorAgreeAndAListenerSeesNoInput) {
  const auto tap = std::make_shared<Tap>();
  Playing<P2PSession> ann{P2PSession::create({.match = toy_match(),
                                              .players = {Player::local(), Player::remote(), Player::spectator()},
                                              .secret = "play",
                                              .spectator_secret = "watch",
                                              .network = {.transport = tap}})
                              .value(),
                          {0}};
  const std::string anns = address_of(*tap->udp);
  Playing<P2PSession> bob{
      P2PSession::create({.match = toy_match(), .players = {Player::remote(anns), Player::local()}, .secret = "play"})
          .value(),
      {1}};
  Playing<SpectatorSession> eve{
      SpectatorSession::create({.match = toy_match(), .host = anns, .secret = "watch"}).value()};

  constexpr FrameNumber goal = 120;
  const auto done = [&] { return std::min(eve.session.frame(), bob.session.confirmed_frames()) > goal; };
  for (auto now = Clock::now(), end = now + 1min; !done() && now < end; now += 8ms) {
    ann.step(now);
    bob.step(now);
    eve.step(now);
    std::this_thread::sleep_for(100us);
  }
  ASSERT_TRUE(done());
  EXPECT_EQ(ann.toy.frames[goal].absent, 0U);
  EXPECT_TRUE(as_text(bob.toy.frames[goal].inputs).starts_with(telltale));
  EXPECT_EQ(ann.toy.frames[goal], bob.toy.frames[goal]);
  EXPECT_EQ(ann.toy.frames[goal], eve.toy.frames[goal]);
  EXPECT_FALSE(tap->sent.contains(telltale));
}

}  // namespace
}  // namespace tickline::rollback::testing
