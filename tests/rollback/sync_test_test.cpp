#include <gmock/gmock.h>

#include <tickline/rollback/sync_test.hpp>

#include "arena/arena.hpp"
#include "plaza/plaza.hpp"
#include "rollback/games.hpp"

namespace tickline::rollback::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

enum class Flaw : std::uint8_t { forgotten, rare, in_a_row, in_a_message, global, outside_random, random_start };

int global_counter = 0;
Random outside(1);

template <Flaw Which>
struct Broken {
  struct Input {};
  struct Row {
    int shown = 0;
    int age = 0;
    static constexpr void fields(auto& self, auto& field) { field("shown", self.shown, Tally::counts); }
  };

  int score = Which == Flaw::random_start ? outside.integer(0, 1'000'000) : 0;
  Table<Row, 2> rows;
  int left_out = 0;

  static constexpr void fields(auto& self, auto& field) {
    field("score", self.score, Tally::counts);
    field("rows", self.rows);
  }

  void step(Tick<Input, Commands<>, Messages<Tally::Note>>& tick) {
    ++left_out;
    if (Which == Flaw::forgotten) score = left_out;
    if (Which == Flaw::rare && left_out == 1000) score = 7;
    if (Which == Flaw::in_a_row && tick.number() == 1) rows.spawn();
    for (Row& row : rows) row.shown = ++row.age / 100;
    if (Which == Flaw::in_a_message) tick.broadcast(Tally::Note{left_out, ""});
    if (Which == Flaw::global) score = ++global_counter;
    if (Which == Flaw::outside_random && tick.number() == 50) score = outside.integer(0, 1'000'000);
  }
};

template <Flaw Which>
std::string report_on(int check_distance = 8) {
  global_counter = 0;
  const auto result = sync_test<Broken<Which>>({.check_distance = check_distance});
  return !result && result.error().kind == ErrorKind::checksum_mismatch ? result.error().message : "no mismatch";
}

TEST(SyncTest, CatchesAForgottenField) {
  EXPECT_THAT(report_on<Flaw::forgotten>(1), AllOf(HasSubstr("frame 2 "), HasSubstr("look for a member")));
  EXPECT_THAT(report_on<Flaw::forgotten>(),
              AllOf(HasSubstr("frame 2 "), HasSubstr("score is 2 at first and 1 the next time")));
}

TEST(SyncTest, CatchesAForgottenFieldThatActsRarely) {
  EXPECT_THAT(report_on<Flaw::rare>(),
              AllOf(HasSubstr("frame 1000 "), HasSubstr("score is 7 without rollbacks and 0 with them"),
                    HasSubstr("`fields` does not list")));
  EXPECT_THAT(report_on<Flaw::in_a_row>(), AllOf(HasSubstr("frame 100 "), HasSubstr("rows[0].shown is 1 ")));
}

TEST(SyncTest, CatchesAForgottenFieldThatOnlyAMessageShows) {
  EXPECT_THAT(report_on<Flaw::in_a_message>(), HasSubstr("sent other messages"));
}

TEST(SyncTest, CatchesAGlobalCounter) {
  EXPECT_THAT(report_on<Flaw::global>(), AllOf(HasSubstr("frame 1 "), HasSubstr("score is 1 in one and 2 in the other"),
                                               HasSubstr("look for a global")));
}

TEST(SyncTest, CatchesAnOutsideRandomSource) {
  EXPECT_THAT(report_on<Flaw::outside_random>(), AllOf(HasSubstr("frame 50 "), HasSubstr("other than tick.random()")));
  EXPECT_THAT(report_on<Flaw::random_start>(), AllOf(HasSubstr("frame 0 "), HasSubstr("score is ")));
}

TEST(SyncTest, PassesSoundGamesAndRepeatsFromItsSeed) {
  const SyncTestReport report = sync_test<Tally>().value();
  EXPECT_EQ(report.frames, 3600);
  EXPECT_GT(std::min({report.commands, report.leaves, report.rejoins}), 0);
  EXPECT_EQ(sync_test<Tally>({.check_distance = 1}).value().final_checksum, report.final_checksum);
  EXPECT_NE(sync_test<Tally>({.seed = 2}).value().final_checksum, report.final_checksum);
  EXPECT_EQ(sync_test<arena::Arena>({.frames = 600, .players = 16}).value().frames, 600);
  EXPECT_EQ(sync_test<plaza::Plaza>({.frames = 300, .check_distance = 3}).value().frames, 300);
}

/// A game of the low-level kind, which may keep part of its state out of what it saves.
struct Sum {
  void carry_out(std::span<const Request> requests) {
    for (const Request& request : requests) {
      if (const auto* save = std::get_if<SaveRequest>(&request)) save->store(std::span(&total, 1));
      if (const auto* load = std::get_if<LoadRequest>(&request)) total = load->state[0];
      const auto* step = std::get_if<StepRequest>(&request);
      if (step == nullptr) continue;
      ++steps;
      total += step->frame == leaky_frame ? static_cast<std::uint8_t>(steps) : step->inputs[0].bytes[0];
    }
  }
  Result<> play(SyncTestSession& session, int frames) {
    for (int i = 0; i < frames; ++i) {
      if (auto added = session.add_local_input(0, std::array<std::uint8_t, 1>{2}); !added) return added;
      const auto requests = session.advance();
      if (!requests) return std::unexpected(requests.error());
      carry_out(*requests);
    }
    return session.check();
  }

  FrameNumber leaky_frame = -1;
  std::uint8_t total = 0;
  int steps = 0;
};

TEST(SyncTestSession, RunsEachFrameAgainByTheCheckDistance) {
  auto session = SyncTestSession::create({.players = 1, .input_bytes = 1, .check_distance = 3}).value();
  Sum game;
  ASSERT_TRUE(game.play(session, 100));
  EXPECT_EQ(game.total, 200);
  EXPECT_EQ(game.steps, 1 + 2 + 3 + 97 * 4);
}

TEST(SyncTestSession, NamesTheFirstFrameThatDiffersAtAnyDistance) {
  for (const int distance : {1, 2, 8, 60}) {
    auto session = SyncTestSession::create({.players = 1, .input_bytes = 1, .check_distance = distance}).value();
    Sum game{.leaky_frame = 70};
    EXPECT_EQ(game.play(session, 100).error().kind, ErrorKind::checksum_mismatch);
    EXPECT_EQ(session.mismatched_frame(), 71);
    EXPECT_THAT(session.advance().error().message, HasSubstr("frame 71 "));
  }
}

TEST(SyncTestSession, RefusesWrongUse) {
  EXPECT_THAT(SyncTestSession::create({}).error().message, HasSubstr("input_bytes is 0"));
  EXPECT_FALSE(SyncTestSession::create({.input_bytes = 1, .check_distance = 0}));
  auto session = SyncTestSession::create({.input_bytes = 1}).value();
  const std::array<std::uint8_t, 1> input{};
  EXPECT_EQ(session.add_local_input(2, input).error().kind, ErrorKind::bad_handle);
  EXPECT_EQ(session.add_local_input(0, {}).error().kind, ErrorKind::invalid_request);
  ASSERT_TRUE(session.add_local_input(0, input));
  EXPECT_THAT(session.advance().error().message, HasSubstr("handle 1"));
  ASSERT_TRUE(session.set_connected(1, false));
  EXPECT_EQ(session.add_local_input(1, input).error().kind, ErrorKind::player_disconnected);
  ASSERT_TRUE(session.advance());
  EXPECT_THAT(session.advance().error().message, HasSubstr("was not carried out"));
}

}  // namespace
}  // namespace tickline::rollback::testing
