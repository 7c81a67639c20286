#include <gmock/gmock.h>

#include "p2p/internet.hpp"
#include "p2p/playing.hpp"

namespace tickline::rollback::testing {
namespace {

using meeting::Wish;
using ::testing::HasSubstr;

Playing<P2PSession>& play(Internet& internet, Guest& guest) {
  P2PConfig config{.match = toy_match()};
  EXPECT_TRUE(guest.meeting.fill(config));
  auto playing = std::make_shared<Playing<P2PSession>>(Playing<P2PSession>{P2PSession::create(config).value()});
  for (std::size_t handle = 0; handle < config.players.size(); ++handle) {
    if (config.players[handle].kind == PlayerKind::local) playing->handles.push_back(static_cast<int>(handle));
  }
  guest.play = [&internet, playing] { playing->step(internet.now); };
  return *playing;
}

/// Two machines that have met and begun to play.
struct Duel {
  Duel(NatKind anns, NatKind bobs, std::uint64_t seed = 1, int loss_percent = 0)
      : internet(seed), anns_home(internet.add_home(anns)), bobs_home(internet.add_home(bobs)) {
    internet.loss_percent = loss_percent;
    ann = &internet.host(anns_home, 2);
    bob = &internet.enter(bobs_home, Wish::join, ann->meeting.code());
    internet.run_for(2s);
    anns_game = &play(internet, *ann);
    bobs_game = &play(internet, *bob);
    internet.run_for(2s);
  }

  void expect_play_on(Path path) {
    const FrameNumber frame = anns_game->session.frame() + 60;
    internet.run_for(3s);
    EXPECT_EQ(ann->meeting.path(1), path);
    EXPECT_EQ(bob->meeting.path(0), path);
    ASSERT_GT(std::min(anns_game->session.confirmed_frames(), bobs_game->session.confirmed_frames()), frame);
    EXPECT_EQ(anns_game->toy.frames[frame], bobs_game->toy.frames[frame]);
    EXPECT_EQ(anns_game->toy.frames[frame].absent, 0U);
  }
  bool is_between_homes(const Datagram& datagram) const {
    return datagram.from != internet.server_address && datagram.to != internet.server_address;
  }

  Internet internet;
  Nat& anns_home;
  Nat& bobs_home;
  Guest* ann = nullptr;
  Guest* bob = nullptr;
  Playing<P2PSession>* anns_game = nullptr;
  Playing<P2PSession>* bobs_game = nullptr;
};

TEST(Meeting, PunchesWhereItCanAndForwardsWhereNotDespiteLoss) {
  using enum NatKind;
  for (const auto& [anns, bobs, path] : {std::tuple{port_restricted, port_restricted, Path::direct},
                                         {full_cone, symmetric, Path::direct},
                                         {port_restricted, symmetric, Path::forwarded},
                                         {symmetric, symmetric, Path::forwarded}}) {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
      SCOPED_TRACE(seed);
      Duel duel(anns, bobs, seed, 15);
      duel.expect_play_on(path);
      EXPECT_EQ(duel.internet.server->forwarding(duel.internet.now), path == Path::forwarded);
      EXPECT_EQ(duel.ann->meeting.path(0), Path::none);
    }
  }
}

TEST(Meeting, MovesToTheServerAndBackWithoutAnInterruption) {
  Duel duel(NatKind::port_restricted, NatKind::port_restricted);
  duel.internet.filter = [&](const Datagram& datagram) { return duel.is_between_homes(datagram); };
  duel.expect_play_on(Path::forwarded);
  duel.internet.run_for(30s);
  duel.internet.filter = nullptr;
  duel.expect_play_on(Path::direct);
  EXPECT_EQ(duel.anns_game->toy.count(EventKind::interrupted), 0);
}

TEST(Meeting, FollowsAMachineWhoseNatForgetsIt) {
  for (const NatKind kind : {NatKind::port_restricted, NatKind::symmetric}) {
    Duel duel(kind, kind);
    duel.bobs_home.mappings.clear();
    duel.internet.run_for(2s);
    duel.expect_play_on(kind == NatKind::symmetric ? Path::forwarded : Path::direct);
    EXPECT_EQ(duel.anns_game->toy.count(EventKind::disconnected), 0);
  }
}

TEST(Meeting, ADirectMatchOutlivesTheServer) {
  Duel duel(NatKind::port_restricted, NatKind::port_restricted);
  duel.internet.filter = [&](const Datagram& datagram) { return !duel.is_between_homes(datagram); };
  duel.internet.run_for(10s);
  duel.internet.filter = nullptr;
  duel.internet.restart_server();
  duel.expect_play_on(Path::direct);
  EXPECT_EQ(duel.ann->meeting.failure(), MeetingFailure::closed);
}

TEST(Meeting, ATicketBringsARestartedProgramBack) {
  Duel duel(NatKind::port_restricted, NatKind::port_restricted);
  Guest& crashed = *duel.bob;
  crashed.running = false;
  duel.internet.run_for(30s);
  duel.bob = &duel.internet.enter(duel.internet.add_home(), Wish::resume, "\uFEFF" + crashed.meeting.ticket() + "\r\n");
  duel.bobs_game = &play(duel.internet, *duel.bob);
  duel.internet.run_for(3s);
  duel.expect_play_on(Path::direct);
  EXPECT_EQ(duel.anns_game->toy.count(EventKind::rejoined), 1);

  crashed.play = nullptr;
  crashed.running = true;
  duel.expect_play_on(Path::direct);
  EXPECT_THAT(crashed.error(duel.internet.now), HasSubstr("another program has taken this place"));
}

TEST(Meeting, ASpectatorComesLateAndGetsOnlyItsOwnSecret) {
  Duel duel(NatKind::port_restricted, NatKind::port_restricted);
  Guest& eve = duel.internet.enter(duel.internet.add_home(NatKind::symmetric), Wish::watch, duel.ann->meeting.code());
  P2PConfig to_play;
  EXPECT_THAT(eve.meeting.fill(to_play).error().message, HasSubstr("fill a SpectatorConfig"));
  EXPECT_EQ(eve.client->link().roster().player_secret, meeting::Key{});
  SpectatorConfig config{.match = toy_match()};
  ASSERT_TRUE(eve.meeting.fill(config));
  Playing<SpectatorSession> watching{SpectatorSession::create(config).value()};
  eve.play = [&] { watching.step(duel.internet.now); };
  duel.expect_play_on(Path::direct);
  const FrameNumber frame = watching.session.frame() - 1;
  ASSERT_GT(frame, 200);
  EXPECT_EQ(watching.toy.frames[frame], duel.anns_game->toy.frames[frame]);
  EXPECT_EQ(eve.meeting.path(0), Path::forwarded);

  const meeting::Roster& anns = duel.ann->client->link().roster();
  for (const Datagram& datagram : duel.internet.overheard) {
    for (const Bytes secret : {Bytes(anns.player_secret), Bytes(anns.spectator_secret), Bytes(anns.ticket.secret)})
      ASSERT_FALSE(as_text(datagram.bytes).contains(as_text(secret)));
  }
}

TEST(Meeting, ASpectatorThatRestartsOnItsOldPortIsANewOne) {
  Internet internet;
  Guest& host = internet.host(internet.add_home(), 2);
  Nat& home = internet.add_home();
  Guest& crashed = internet.enter(home, Wish::watch, host.meeting.code());
  internet.run_for(1s);
  crashed.running = false;
  --internet.last_port;
  const Guest& restarted = internet.enter(home, Wish::watch, host.meeting.code());
  internet.run_for(1s);
  ASSERT_TRUE(restarted.client->path_to(0).direct());
  ASSERT_TRUE(restarted.client->send({0}, as_bytes("hello")));
  internet.run_for(1s);
  EXPECT_EQ(host.senders.at(0)[0], max_players + 1);
}

TEST(Meeting, AJoinerThatRestartsInTheLobbyLeavesNoGhostInTheMatch) {
  for (const Duration away : {0ms, 1000ms, 5000ms}) {
    SCOPED_TRACE(away.count());
    Internet internet;
    Guest& host = internet.host(internet.add_home(), 3);
    Guest& crashed = internet.enter(internet.add_home(), Wish::join, host.meeting.code());
    crashed.running = false;
    internet.run_for(away);
    Guest& restarted = internet.enter(internet.add_home(), Wish::join, host.meeting.code());
    internet.run_for(3s);
    ASSERT_FALSE(host.meeting.ready());
    EXPECT_EQ(restarted.meeting.machines_present(), 2);

    Guest& last = internet.enter(internet.add_home(), Wish::join, host.meeting.code());
    internet.run_for(1s);
    const Playing<P2PSession>& game = play(internet, host);
    for (Guest* guest : {&restarted, &last}) play(internet, *guest);
    internet.run_for(3s);
    EXPECT_GT(game.session.confirmed_frames(), 60);
  }
}

TEST(Meeting, MachinesInOneHomeMeetLocallyAndMayHaveSeveralPlayers) {
  Internet internet;
  Nat& home = internet.add_home(NatKind::symmetric);
  MeetingConfig couch = Internet::usual();
  couch.local_players = 2;
  Guest& first = internet.host(home, 3);
  Guest& second = internet.enter(home, Wish::join, first.meeting.code(), couch);
  P2PConfig early;
  EXPECT_EQ(second.meeting.fill(early).error().kind, ErrorKind::not_synchronized);
  EXPECT_EQ(second.client->link().roster().player_secret, meeting::Key{});
  EXPECT_EQ(second.meeting.machines_present(), 2);
  Guest& third = internet.enter(internet.add_home(), Wish::join, first.meeting.code(), couch);
  internet.run_for(1s);
  const std::array games{&play(internet, first), &play(internet, second), &play(internet, third)};
  internet.run_for(3s);
  EXPECT_EQ(games[1]->handles, (std::vector{1, 2}));
  EXPECT_EQ(games[2]->handles, (std::vector{3, 4}));
  EXPECT_EQ(first.meeting.path(2), Path::direct);
  EXPECT_EQ(first.meeting.path(3), Path::forwarded);
  EXPECT_EQ(games[0]->toy.frames.at(100), games[2]->toy.frames.at(100));
}

TEST(Meeting, TheLargestMeetingFillsUpAndStaysOpenThroughQuietMinutes) {
  Internet internet;
  internet.loss_percent = 10;
  Guest& host = internet.host(internet.add_home(), max_players);
  const std::string code = host.meeting.code();
  for (int i = 0; i < max_spectators; ++i) internet.enter(internet.add_home(), Wish::watch, code);
  internet.run_for(130s, 50ms);
  Guest* last = &host;
  for (int i = 1; i < max_players; ++i) last = &internet.enter(internet.add_home(), Wish::join, code);
  EXPECT_THAT(internet.enter(internet.add_home(), Wish::join, code).error(internet.now), HasSubstr("is full"));
  EXPECT_THAT(internet.enter(internet.add_home(), Wish::watch, code).error(internet.now), HasSubstr("spectator"));
  internet.run_for(3s);
  for (int handle = 0; handle < max_players - 1; ++handle) EXPECT_EQ(last->meeting.path(handle), Path::direct);
  for (std::size_t place = 1; place < meeting::place_count; ++place) EXPECT_TRUE(host.client->path_to(place).direct());
}

TEST(Meeting, APlaceIsFreedBeforeTheMatchAndTheOpenerEndsIt) {
  Internet internet;
  Nat& home = internet.add_home();
  Guest& host = internet.host(home, 4);
  const std::string code = host.meeting.code();
  internet.enter(home, Wish::join, code).running = false;
  internet.quit(internet.enter(home, Wish::join, code));
  internet.run_for(1s);
  EXPECT_EQ(host.meeting.machines_present(), 2);
  internet.run_for(16s);
  EXPECT_EQ(host.meeting.machines_present(), 1);
  Guest& waiting = internet.enter(home, Wish::join, code);
  internet.quit(host);
  internet.run_for(2s);
  EXPECT_EQ(waiting.meeting.failure(), MeetingFailure::closed);
  EXPECT_EQ(internet.server->meeting_count(), 0U);
}

TEST(Meeting, CodesAreReadAsPeopleTypeThem) {
  const meeting::Code code = meeting::parse_code("01AB-CD9Z").value_or(0);
  EXPECT_EQ(meeting::code_text(code), "01AB-CD9Z");
  for (const char* typed : {"01abcd9z", " oLab cd9z\r\n", "OIAB\u2013CD9Z\u00A0", "0 1 a b - c d 9 z"})
    EXPECT_EQ(meeting::parse_code(typed), code) << typed;
  for (const char* typed : {"", "01AB-CD9", "01AB-CD9ZZ", "01AB-CD9U", "01AB_CD9Z"})
    EXPECT_THAT(Meeting::join(Internet::usual(), typed).error().message, HasSubstr("is not a code")) << typed;
}

TEST(Meeting, EachFailureSaysWhatIsWrong) {
  Internet internet;
  Nat& home = internet.add_home();
  const auto error_of = [&](Guest& guest) { return guest.error(internet.now); };
  const std::string code = internet.host(home, 2, {.server = "s", .game = "duel", .local_players = 15}).meeting.code();
  EXPECT_THAT(error_of(internet.enter(home, Wish::join, "zzzzzzzz")), HasSubstr("has no meeting ZZZZ-ZZZZ"));
  EXPECT_THAT(error_of(internet.enter(home, Wish::join, code, {.server = "s", .game = "golf"})),
              HasSubstr("another game"));
  EXPECT_THAT(error_of(internet.enter(home, Wish::join, code, {.server = "s", .game = "duel", .local_players = 2})),
              HasSubstr("no room for this machine's players"));
  EXPECT_THAT(error_of(internet.enter(home, Wish::resume, "1" + code + std::string(32, '0'))), HasSubstr("has ended"));
  EXPECT_THAT(Meeting::resume(Internet::usual(), code).error().message, HasSubstr("not a ticket"));
  EXPECT_THAT(Meeting::host(Internet::usual(), 17).error().message, HasSubstr("machines is 17"));
  EXPECT_THAT(Meeting::host({.server = "nowhere"}, 2).error().message, HasSubstr("is not an address"));
  internet.restart_server({.enabled = false});
  EXPECT_THAT(error_of(internet.host(home, 2)), HasSubstr("has meetings turned off"));
  internet.loss_percent = 100;
  EXPECT_THAT(error_of(internet.host(home, 2)), HasSubstr("does not answer"));
}

}  // namespace
}  // namespace tickline::rollback::testing
