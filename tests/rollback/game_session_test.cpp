#include <gmock/gmock.h>

#include "rollback/tally_match.hpp"

namespace tickline::rollback::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const PathConditions rough{.rtt = 120ms, .jitter = 30ms, .loss = 0.1};
const std::string long_text(200, 'x');

TEST(P2PGame, HasNothingToDrawOrCompareBeforeTheFirstFrame) {
  TallyMatch match(2, rough);
  match.run_for(20ms);
  EXPECT_EQ(match.screens[0].game, nullptr);
  EXPECT_FALSE(match[0].checksum(0));
  match.run_for(3s);
  ASSERT_NE(match.screens[0].game, nullptr);
  EXPECT_TRUE(match[0].checksum(match[0].session().confirmed_frames()));
  EXPECT_FALSE(match[0].checksum(match[0].session().confirmed_frames() + 1));
  EXPECT_FALSE(match[0].checksum(-1));
}

TEST(P2PGame, PressesAndCommandsHappenOnceThroughStallsAndChangesOfDelay) {
  TallyMatch match(2, rough);
  match.run_for(2s);
  constexpr int rounds = 80;
  for (int round = 0; round < rounds; ++round) {
    // The cut stalls both sides over several presses.
    match.network.isolate(0, round % 20 >= 16);
    ASSERT_TRUE(match[1].session().set_input_delay(1, match.random.integer(0, 6)));
    ASSERT_TRUE(match[1].send(1, Tally::Note{round, round % 2 == 0 ? long_text : ""}));
    ASSERT_TRUE(match[1].set_input(1, {.press = true}));
    match.run_for(4ms);
    ASSERT_TRUE(match[1].set_input(1, {}));
    match.run_for(150ms);
  }
  match.network.isolate(0, false);
  match.run_for(4s);
  for (const auto& screen : match.screens) {
    const Tally::Counts& seat = screen.game->seats[1];
    EXPECT_EQ(std::tuple(seat.presses, seat.notes, seat.notes_in_order), std::tuple(rounds, rounds, rounds));
  }
  match.expect_agreement();
}

TEST(P2PGame, AButtonThatStaysDownLeavesNoBacklog) {
  TallyMatch match(2, {});
  match.run_for(1s);
  for (int i = 0; i < 250; ++i) {
    ASSERT_TRUE(match[0].set_input(0, {.press = true}));
    match.run_for(4ms);
  }
  ASSERT_TRUE(match[0].set_input(0, {}));
  match.run_for(1s);
  EXPECT_NEAR(match.screens[0].game->seats[0].presses, 60, 2);
}

TEST(P2PGame, AMessageSurfacesOnceAsPredictedAndOnceSettled) {
  TallyMatch match(2, rough);
  match.run_for(2s);
  for (int round = 0; round < 60; ++round) {
    ASSERT_TRUE(match[0].set_input(0, {.speed = round % 2}));
    match.run_for(32ms);
    ASSERT_TRUE(match[1].set_input(1, {.press = true}));
    match.run_for(200ms);
  }
  match.run_for(2s);
  EXPECT_GT(match.screens[1].count(EffectStatus::cancelled), 0);
  EXPECT_GT(match.screens[1].count(EffectStatus::confirmed), 0);
  EXPECT_EQ(match.screens[1].count(EffectStatus::confirmed), match.screens[0].count(EffectStatus::confirmed));
  for (const auto& [id, heard] : match.screens[1].heard)
    EXPECT_THAT(heard.statuses, ElementsAre(EffectStatus::predicted, ::testing::Ne(EffectStatus::predicted)));
}

TEST(P2PGame, AMessageForASeatSurfacesOnlyOnItsMachine) {
  TallyMatch match(2, rough);
  match.add_spectator();
  ASSERT_TRUE(match[1].send(1, Tally::Note{0, long_text}));
  match.run_for(4s);
  EXPECT_TRUE(match.screens[0].heard.empty());
  EXPECT_TRUE(match.spectators[0].heard.empty());
  ASSERT_EQ(match.screens[1].heard.size(), 1);
  const Heard& heard = match.screens[1].heard.begin()->second;
  EXPECT_EQ(heard.to, Seat{1});
  EXPECT_EQ(heard.note.value_or(Tally::Note{}).text.view(), long_text);
}

TEST(P2PGame, ARestartedPlayerAndALateSpectatorGoOnFromASnapshot) {
  TallyMatch match(3, rough);
  match.run_for(2s);
  // So that the snapshots hold half a command.
  for (int number = 0; number < 150; ++number) ASSERT_TRUE(match[1].send(1, Tally::Note{number, long_text}));
  match[2] = match.create(2).value();
  match.run_for(8s);
  match.add_spectator();
  match.run_for(20s);
  for (const Tally* game : {match.screens[0].game, match.screens[2].game, match.spectators[0].game}) {
    EXPECT_EQ(std::pair(game->seats[2].joins, game->seats[2].leaves), std::pair(2, 1));
    EXPECT_EQ(game->seats[1].notes_in_order, 150);
  }
  EXPECT_FALSE(match[2].checksum(10));
  match.expect_agreement();
}

TEST(P2PGame, ADesyncNamesTheFieldWithBothValues) {
  TallyMatch match(2, {.rtt = 2ms});
  ASSERT_TRUE(match[0].session().set_input_delay(0, 4));
  ASSERT_TRUE(match[1].session().set_input_delay(1, 4));
  match.run_for(2s);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): what a stray write would do.
  const_cast<Tally*>(match.screens[0].game)->seats[1].presses = 42;
  match.run_for(4s);
  const auto desync = std::ranges::find(match.screens[0].events, EventKind::desync, &Event::kind);
  ASSERT_NE(desync, match.screens[0].events.end());
  EXPECT_THAT(desync->detail, HasSubstr("seats[1].presses is 42 here and 0 there"));
}

TEST(P2PGame, AMachineWithAnotherSeedIsRefused) {
  TallyMatch match(2, {});
  match[1] = match.create(1, {.seed = 99}).value();
  match.run_for(2s);
  EXPECT_EQ(match.screens[0].game, nullptr);
  EXPECT_GT(std::ranges::count(match.screens[0].events, EventKind::refused, &Event::kind), 0);
}

TEST(P2PGame, RefusesWhatCannotWork) {
  TallyMatch match(2, {});
  EXPECT_EQ(match[0].set_input(1, {}).error().kind, ErrorKind::bad_handle);
  EXPECT_EQ(match[0].send(-1, Tally::Note{}).error().kind, ErrorKind::bad_handle);
  EXPECT_THAT(match[0].send(0, Tally::Note{1'000'000, ""}).error().message, HasSubstr("validate"));
  for (int i = 0; i < 256; ++i) ASSERT_TRUE(match[0].send(0, Tally::Note{}));
  EXPECT_THAT(match[0].send(0, Tally::Note{}).error().message, HasSubstr("256 commands"));
  EXPECT_THAT(match.create(0, {.tick_rate = 241}).error().message, HasSubstr("tick_rate is 241"));
  match.players = 5;
  EXPECT_THAT(match.create(0).error().message, HasSubstr("is 5, and must be from 1 to 4"));
}

}  // namespace
}  // namespace tickline::rollback::testing
