#include <gmock/gmock.h>

#include "io/scratch_folder.hpp"
#include "playback/playing.hpp"
#include "rollback/tally_match.hpp"

namespace tickline::rollback::testing {
namespace {

using ::testing::HasSubstr;
using tickline::testing::Playing;

class PeerRecording : public ::testing::Test {
 protected:
  std::string path(const std::string& name) const { return folder.path() / name; }

  /// Plays with commands and changing controls, and notes player 0's checksums.
  void play(Duration duration) {
    for (; duration > Duration{}; duration -= 100ms) {
      for (int player = 0; player < match.players; ++player) {
        P2PGame<Tally>& game = match[static_cast<std::size_t>(player)];
        ASSERT_TRUE(game.set_input(player, {.speed = match.random.integer(-9, 9), .press = true}));
      }
      ASSERT_TRUE(match[1].send(1, Tally::Note{0, std::string(100, 'x')}));
      match.run_for(100ms);
      while (const auto checksum = match[0].checksum(std::ssize(checksums))) checksums.push_back(*checksum);
    }
  }

  /// Holds every tick of a log against player 0's match. Gives the first and the last.
  std::pair<TickNumber, TickNumber> expect_true_to_the_match(const std::string& name) {
    Playing playing(rules, as_bytes(folder.read(name)));
    playing.look_ahead();
    EXPECT_TRUE(playing.replay.ended());
    const TickNumber first = playing.replay.header().first_tick;
    for (TickNumber tick = first - 1; tick <= playing.replay.last_tick(); ++tick) {
      playing.seek(tick);
      EXPECT_EQ(playing.game->checksum(), checksums.at(static_cast<std::size_t>(tick))) << name << " " << tick;
      if (HasFailure()) break;
    }
    EXPECT_FALSE(playing.replay.mismatch());
    EXPECT_GE(playing.replay.checksums_checked(), (playing.replay.last_tick() - first) / 60);
    return {first, playing.replay.last_tick()};
  }

  Game rules = Game::from(tickline::detail::game_type<Tally>()).value();
  io::ScratchFolder folder;
  TallyMatch match{3, {.rtt = 120ms, .jitter = 30ms, .loss = 0.1}};
  std::vector<std::uint64_t> checksums;
};

TEST_F(PeerRecording, HoldsOnlyConfirmedFramesFromWheneverItStarts) {
  ASSERT_TRUE(match[1].record(path("whole.tlog")));
  play(3s);
  ASSERT_TRUE(match[2].record(path("half.tlog")));
  match.add_spectator();
  SpectatorGame<Tally>& spectator = match.spectators[0].session;
  ASSERT_TRUE(spectator.record(path("watched.tlog")));
  play(5s);
  const FrameNumber confirmed = match[1].session().confirmed_frames();
  ASSERT_TRUE(match[1].stop_recording() && match[2].stop_recording() && spectator.stop_recording());
  play(1s);

  EXPECT_EQ(expect_true_to_the_match("whole.tlog"), std::pair(TickNumber{1}, confirmed));
  for (const char* name : {"half.tlog", "watched.tlog"}) {
    const auto [first, last] = expect_true_to_the_match(name);
    EXPECT_GT(first, 60) << name;
    EXPECT_GT(last, first + 120) << name;
  }
}

TEST_F(PeerRecording, GoesOnInANewFileFromACheckpointAfterARejoin) {
  ASSERT_TRUE(match[0].record(path("stayed.tlog")));
  ASSERT_TRUE(match[2].record(path("match.tlog")));
  folder.write("match-2.tlog", "somebody else's");
  play(3s);
  match[2].session().rejoin();
  play(10s);
  ASSERT_TRUE(match[0].stop_recording() && match[2].stop_recording());
  play(1s);

  EXPECT_EQ(match.screens[0].game->seats[2].joins, 2);
  expect_true_to_the_match("stayed.tlog");
  const auto before = expect_true_to_the_match("match.tlog");
  const auto after = expect_true_to_the_match("match-3.tlog");
  EXPECT_EQ(before.first, 1);
  EXPECT_GT(after.first, before.second);
  EXPECT_GT(after.second, after.first + 60);
  EXPECT_EQ(folder.read("match-2.tlog"), "somebody else's");
}

TEST_F(PeerRecording, AMachineThatPlayedOnAloneKeepsBothCourses) {
  ASSERT_TRUE(match[2].record(path("match.tlog")));
  play(2s);
  match.network.isolate(2, true);
  play(9s);
  match.network.isolate(2, false);
  match[2].session().rejoin();
  play(6s);
  ASSERT_TRUE(match[2].stop_recording());
  play(1s);

  Playing alone(rules, as_bytes(folder.read("match.tlog")));
  alone.seek(max_log_tick);
  EXPECT_FALSE(alone.replay.mismatch());
  EXPECT_NE(alone.game->checksum(), checksums.at(static_cast<std::size_t>(alone.replay.tick())));
  expect_true_to_the_match("match-2.tlog");
}

TEST_F(PeerRecording, RefusesABadFileAndPlaysOnWithAFullDisk) {
  folder.write("taken.tlog", "precious");
  EXPECT_THAT(match[0].record(path("taken.tlog")).error().message, HasSubstr("already there"));
  EXPECT_EQ(folder.read("taken.tlog"), "precious");
  EXPECT_EQ(match[0].record(path("no/folder.tlog")).error().kind, ErrorKind::file_failure);
  EXPECT_FALSE(match[0].recording());

  ASSERT_TRUE(match[0].record("/dev/full"));
  EXPECT_TRUE(match[0].recording());
  EXPECT_EQ(match[0].record(path("second.tlog")).error().kind, ErrorKind::invalid_request);
  play(4s);
  EXPECT_FALSE(match[0].recording());
  EXPECT_THAT(match[0].stop_recording().error().message, HasSubstr("No space left"));
  match.expect_agreement();
}

}  // namespace
}  // namespace tickline::rollback::testing
