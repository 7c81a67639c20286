#include "relay/relay_server.hpp"

namespace tickline::testing {
namespace {

bool is_kind(Bytes packet, relay::Kind kind) {
  return type_of(packet) == MessageType::relay && relay::kind_of(packet) == kind;
}

RelaySetup named(const std::string& session) {
  RelaySetup setup = tally_setup();
  setup.request.session = session;
  return setup;
}

TEST(RelayGuards, ADesyncIsToldToAllAndKeepsCheckpointsOut) {
  RelayServer server;
  const Guest& honest = server.join();
  server.join();
  Guest& cheat = server.join();
  const auto meddle = [&] { const_cast<Tally&>(cheat.world()).seats[3].joins = 77; };
  cheat.on_frame = meddle;
  server.run_for(9s);
  for (const Guest& guest : server.guests) {
    ASSERT_EQ(guest.count(RelayEventKind::desync), 1);
    const RelayEvent& event = *std::ranges::find(guest.events, RelayEventKind::desync, &RelayEvent::kind);
    EXPECT_EQ(event.tick, 300);
    EXPECT_EQ(event.outvoted, &guest == &cheat);
  }
  EXPECT_FALSE(server.session_of(honest).checks().checkpoint());
}

TEST(RelayGuards, AStateThatIsNotTheAgreedOneIsNoCheckpoint) {
  RelayServer server;
  int uploads = 0;
  for (int i = 0; i < 2; ++i) {
    server.add().client().tamper_with_uplink = [&](Buffer& packet) {
      if (!is_kind(packet, relay::Kind::state_piece)) return;
      ++uploads;
      packet.back() ^= 1;
    };
  }
  server.run_for(12s);
  EXPECT_EQ(uploads, 1);
  EXPECT_FALSE(server.session_of(server.guests[0]).checks().checkpoint());
}

TEST(RelayGuards, ACheckpointThatTheGameRefusesFallsBackToTheWholeLog) {
  RelayServer server;
  const auto digest = server.sim.crypto().sha256(as_bytes("junk"));
  for (int i = 0; i < 2; ++i) {
    server.add().client().tamper_with_uplink = [&](Buffer& packet) {
      BitWriter out;
      if (is_kind(packet, relay::Kind::report) && packet.size() > 32) std::ranges::copy(digest, packet.end() - 32);
      if (!is_kind(packet, relay::Kind::state_piece)) return;
      write(out, relay::StatePiece{600, true, as_bytes("junk")});
      packet = out.copy();
    };
  }
  server.run_for(12s);
  ASSERT_TRUE(server.session_of(server.guests[0]).checks().checkpoint());
  const Guest& late = server.join({.path = {.rtt = 50ms}});
  EXPECT_TRUE(late.core().caught_up());
  server.expect_agreement();
}

TEST(RelayGuards, APlayerNoticesWhatItNeverSentAndDoesNotVouchForIt) {
  for (const MessageType type : {MessageType::input, MessageType::command}) {
    RelayServer server;
    Guest& victim = server.join();
    server.run_for(5s);
    const TickNumber before = server.session_of(victim).sealed_tick();
    victim.client().tamper_with_uplink = [=](Buffer& packet) {
      if (type_of(packet) == type) packet.back() ^= 1;
    };
    victim.send_note(server.sim.now());
    server.run_for(7s);
    EXPECT_EQ(victim.status(), Status::closed);
    EXPECT_EQ(victim.error().code, "forged_input");
    const PlayerVerdict verdict = server.verify(victim.core().log_id()).players.at(0);
    EXPECT_THAT(verdict.vouched_to, ::testing::AllOf(::testing::Gt(0), ::testing::Le(before)));
    EXPECT_GT(verdict.ticks_unvouched, 0);
  }
}

TEST(RelayGuards, APlayerNoticesASecondSeatInItsName) {
  RelayServer server;
  const Guest& victim = server.join({.key = 7});
  server.add_to_log_behind_its_back([](LogWriter& writer) {
    writer.add_tick({std::array{SeatEvent{Seat{2}, SeatChange::join, FakeSigner(7).public_key()}}});
  });
  server.run_for(2s);
  EXPECT_EQ(victim.error().code, "forged_input");
  LogInMemory source(server.log_of(victim));
  EXPECT_THAT(verify_log(source, server.sim.crypto()).error().message, ::testing::HasSubstr("one key has two seats"));
}

TEST(RelayGuards, APlayerVouchesOnlyForWhatItRead) {
  const Buffer mask{0xff};
  relay::OwnInputs own(mask, 60, {});
  own.start_after(6000);
  EXPECT_EQ(own.checked_from(), 6001);
}

TEST(RelayGuards, OneHonestPlayerKeepsAFalseStateOutWhoeverLeaves) {
  const FakeCrypto crypto(1);
  relay::StateChecks checks(60, 1000, crypto);
  checks.open(600, EntryPoint{600, 1});
  for (const int seat : {1, 2, 3}) checks.handle_report(static_cast<Seat>(seat), ConnectionId{5}, {600, 1, Digest{1}});
  EXPECT_FALSE(checks.poll(601, 0b0111));
  checks.handle_report(Seat{0}, ConnectionId{6}, {600, 2, Digest{2}});
  EXPECT_EQ(checks.poll(602, 0b0111).value().ask, ConnectionId::none);
}

TEST(RelayGuards, AClientThatReadsTheLogOverAndOverIsClosed) {
  RelayServer server({.max_checkpoint_bytes = 100});
  Guest& guest = server.join();
  guest.client().tamper_with_uplink = [](Buffer& packet) { packet = {0x1d, 0, 0}; };
  server.run_for(1s);
  EXPECT_EQ(guest.error().code, "too_many_reads");
}

TEST(RelayGuards, AFalseVouchStaysOutOfTheLog) {
  RelayServer server;
  Guest& guest = server.add();
  guest.client().tamper_with_uplink = [](Buffer& packet) {
    if (is_kind(packet, relay::Kind::vouch)) packet.back() ^= 1;
  };
  server.run_for(7s);
  EXPECT_EQ(server.sim.node().counters().malformed_packets, 1);
  EXPECT_EQ(server.verify(guest.core().log_id()).players.at(0).vouched_to, 0);
}

TEST(RelayGuards, RandomPacketsHarmOnlyTheirSender) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    RelayServer server({}, seed);
    const Guest& honest = server.join();
    Random random(seed);
    RelaySetup setup = tally_setup();
    setup.request.spectator = seed % 3 == 0;
    server.join({}, setup).client().tamper_with_uplink = [&](Buffer& packet) {
      if (type_of(packet) == MessageType::hello) return;
      constexpr std::array types{MessageType::input, MessageType::command, MessageType::relay, MessageType::relay};
      packet.resize(static_cast<std::size_t>(random.integer(1, random.chance(0.8) ? 5 : 80)));
      for (std::uint8_t& byte : packet) byte = static_cast<std::uint8_t>(random.next() >> random.integer(56, 63));
      packet[0] = static_cast<std::uint8_t>(random.integer(0, 8) << 4 | static_cast<int>(types.at(random.next() % 4)));
    };
    server.run_for(4s);
    EXPECT_GT(server.sim.node().counters().malformed_packets, 0);
    EXPECT_EQ(honest.status(), Status::connected);
    server.expect_agreement({&honest});
    server.verify(honest.core().log_id());
  }
}

TEST(RelayGuards, CommandsWaitTheirTurnByCountAndSize) {
  RelayServer server;
  Guest& guest = server.join();
  EXPECT_EQ(guest.core().send_command(Buffer(4097), server.sim.now()).error().code, "too_large");
  const std::size_t before = server.log_of(guest).size();
  for (int i = 0; i < 16; ++i) ASSERT_TRUE(guest.core().send_command(Buffer(4096), server.sim.now()));
  EXPECT_EQ(guest.core().send_command(Buffer(1), server.sim.now()).error().code, "too_many_commands");
  server.run_for(5s);
  EXPECT_THAT(server.log_of(guest).size() - before, ::testing::AllOf(::testing::Gt(30'000), ::testing::Lt(50'000)));
  server.expect_agreement();
}

TEST(RelayGuards, SessionsSeatsAndSpectatorsAreLimited) {
  RelayServer server({.max_rooms_per_address = 1, .max_relay_sessions = 2, .max_spectators = 1});
  server.join({.address = "a"}, named("one"));
  EXPECT_EQ(server.join({.address = "a"}, named("two")).error().code, "rate_limited");
  server.join({.address = "b"}, named("two"));
  EXPECT_EQ(server.join({.address = "c"}, named("three")).error().code, "server_full");
  for (int i = 0; i < 3; ++i) server.add({}, named("one"));
  server.run_for(100ms);
  EXPECT_EQ(server.join({}, named("one")).error().code, "room_full");

  RelaySetup setup = named("one");
  setup.request.spectator = true;
  EXPECT_EQ(server.join({}, setup).status(), Status::connected);
  EXPECT_EQ(server.join({}, setup).error().code, "room_full");
  setup.tick_rate = 61;
  EXPECT_THAT(server.join({}, setup).error().message, ::testing::HasSubstr("from 1 to 60"));
}

TEST(RelayGuards, ASessionEndsAtItsLogsSizeLimit) {
  RelayServer server({.max_log_bytes = 3000});
  const Guest& guest = server.join();
  server.run_for(14s);
  EXPECT_EQ(guest.error().code, "log_full");
  EXPECT_EQ(server.verify(guest.core().log_id()).end, EndReason::full);
  EXPECT_LT(server.log_of(guest).size(), 3600);
  EXPECT_EQ(server.join().status(), Status::connected);
}

TEST(RelayGuards, TheLargestSessionEndsWhenAllTogetherAreTooLarge) {
  RelayServer server({.commands_per_second = 5000, .max_relay_megabytes = 1});
  const Guest& modest = server.join({}, named("modest"));
  Guest& greedy = server.join({}, named("greedy"));
  int sent = 0;
  greedy.on_frame = [&] { sent += greedy.core().send_command(Buffer(4096), server.sim.now()) ? 1 : 0; };
  server.run_for(25s);
  EXPECT_GT(sent, 250);
  EXPECT_EQ(greedy.error().code, "log_full");
  EXPECT_EQ(modest.status(), Status::connected);
}

TEST(RelayGuards, AWrongSetupIsNamedBeforeConnecting) {
  RelaySetup setup = named(std::string(201, 'x'));
  EXPECT_THAT(setup.check().error().message, ::testing::HasSubstr("session id is 201"));
  setup = tally_setup();
  EXPECT_TRUE(setup.check());
  setup.capacity = 65;
  EXPECT_THAT(setup.check().error().message, ::testing::HasSubstr("from 1 to 64"));
}

}  // namespace
}  // namespace tickline::testing
