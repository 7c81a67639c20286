#include "rollback/game_runner.hpp"

#include <gmock/gmock.h>

#include "../../bench/common/allocations.hpp"
#include "arena/arena.hpp"
#include "plaza/plaza.hpp"
#include "rollback/games.hpp"
#include "rollback/random_player.hpp"

namespace tickline::rollback::testing {
namespace {

using ::testing::HasSubstr;

/// A runner with two seats, stepped by hand.
template <class Game>
struct Bench {
  const Game& game() const { return *static_cast<const Game*>(runner->object()); }
  Buffer state() const { return {runner->state().begin(), runner->state().end()}; }
  Buffer zeros() const { return Buffer(runner->inputs().size()); }

  void step(Bytes first, InputStatus status = InputStatus::confirmed) {
    const Buffer second = zeros();
    const std::array<PlayerInput, 2> inputs{{{status, first}, {InputStatus::confirmed, second}}};
    runner->step({frame++, inputs, false, nullptr});
  }
  void play_at_random(int frames, std::uint64_t seed) {
    LocalControls controls(runner->inputs());
    RandomPlayer player(runner->inputs(), seed);
    for (int i = 0; i < frames; ++i) {
      player.play(controls);
      step(controls.next_input());
      controls.mark_taken();
    }
  }
  Buffer packed(const typename Game::Input& input) const {
    Lanes lanes = runner->inputs().default_lanes();
    runner->inputs().game().model->input().object_to_lanes(&input, lanes.data());
    Buffer bytes = zeros();
    runner->inputs().write_controls(lanes.data(), bytes);
    return bytes;
  }

  std::unique_ptr<GameRunner> runner = GameRunner::create(detail::game_type<Game>(), {}).value();
  FrameNumber frame = 0;
};

TEST(GameRunner, ZerosAreTheDefaultInputAndOnlyGamesWithCommandsPayForThem) {
  Bench<Tally> bench;
  EXPECT_EQ(bench.packed({}), bench.zeros());
  bench.step(bench.zeros());
  EXPECT_EQ(bench.game().seats[0].speed, 5);
  EXPECT_EQ(bench.zeros().size(), 3 + 1 + InputFormat::max_piece_bytes);
  EXPECT_EQ(Bench<arena::Arena>().zeros().size(), 4);
}

TEST(GameRunner, AnInputThatBreaksTheSchemaOrValidateCountsAsTheDefault) {
  Bench<Tally> bench;
  Buffer out_of_range = bench.zeros();
  out_of_range[0] = 63 ^ (5 + 20);
  for (const Buffer& bad : {out_of_range, bench.packed({.speed = Tally::forbidden_speed, .press = true}),
                            bench.packed({.speed = 1, .target = Seat{2}})}) {
    bench.step(bench.packed({.speed = -7, .target = Seat{1}}));
    EXPECT_EQ(bench.game().seats[0].speed, -7);
    bench.step(bad);
    EXPECT_EQ(bench.game().seats[0].speed, 5);
  }
  EXPECT_EQ(bench.game().seats[0].presses, 0);
}

TEST(GameRunner, AGuessHasNoPressAndNoCommand) {
  const Bench<Tally> bench;
  Buffer input = bench.packed({.speed = 9, .press = true});
  bench.runner->inputs().write_piece({true, true, as_bytes("abc")}, input);
  bench.runner->inputs().make_guess(input);
  EXPECT_EQ(input, bench.packed({.speed = 9}));
}

TEST(GameRunner, SeatsJoinLeaveAndJoinAgain) {
  Bench<Tally> bench;
  bench.step(bench.zeros());
  const Tally::Counts& seat = bench.game().seats[0];
  const auto seen = [&] { return std::tuple(seat.joins, seat.leaves, seat.connected, seat.key); };
  EXPECT_EQ(seen(), std::tuple(1, 0, true, 1));
  EXPECT_EQ(bench.game().seats[1].key, 2);
  EXPECT_EQ(std::pair(bench.game().number, bench.game().rate), std::pair(1, 60));
  bench.step(bench.zeros(), InputStatus::disconnected);
  EXPECT_EQ(seen(), std::tuple(1, 1, false, 1));
  bench.step(bench.zeros(), InputStatus::disconnected);
  EXPECT_EQ(seen(), std::tuple(1, 1, false, 0));
  bench.step(bench.zeros(), InputStatus::predicted);
  EXPECT_EQ(seen(), std::tuple(2, 1, true, 1));
}

TEST(GameRunner, AnyBytesMayBeAnInput) {
  Bench<Tally> bench;
  Bench<Tally> other;
  Random random(1);
  Buffer input = bench.zeros();
  for (int i = 0; i < 20'000; ++i) {
    for (std::uint8_t& byte : input) byte = static_cast<std::uint8_t>(random.next());
    bench.step(input);
    ASSERT_TRUE(other.runner->load({bench.frame, bench.runner->state()}));
  }
}

template <class Game>
void damage_states() {
  Bench<Game> bench;
  bench.play_at_random(200, 1);
  const Buffer good = bench.state();
  Random random(2);
  int refused = 0;
  for (int i = 0; i < 2000; ++i) {
    Buffer bad = good;
    bad[random.next() % bad.size()] ^= static_cast<std::uint8_t>(1U << random.integer(0, 7));
    if (i % 8 == 0) bad.resize(random.next() % (bad.size() + 9));
    const Buffer before = bench.state();
    ASSERT_NE(bench.runner->states().describe_difference(good, bad), "") << i;
    if (bench.runner->load({bench.frame, bad})) {
      bench.step(bench.zeros());
    } else {
      ++refused;
      ASSERT_EQ(bench.state(), before) << i;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(GameRunner, ADamagedStateIsRefusedOrHarmless) {
  damage_states<arena::Arena>();
  damage_states<plaza::Plaza>();
  damage_states<Tally>();
}

TEST(GameRunner, SaysWhyAStateIsRefused) {
  const Bench<Tally> bench;
  Buffer newer = bench.state();
  newer[0] = 2;
  EXPECT_THAT(bench.runner->load({0, newer}).error().message, HasSubstr("has version 2"));
  EXPECT_THAT(bench.runner->load({0, Bench<arena::Arena>().state()}).error().message, HasSubstr("another schema"));
  EXPECT_THAT(bench.runner->load({0, {}}).error().message, HasSubstr("cut short"));
}

TEST(GameRunner, ALoadForgetsEntitiesOfTheAbandonedFrames) {
  Bench<arena::Arena> bench;
  bench.step(bench.zeros());
  const Buffer saved = bench.state();
  bench.play_at_random(100, 3);
  const Buffer first_time = bench.state();
  ASSERT_GT(first_time.size(), saved.size());
  bench.frame = 1;
  ASSERT_TRUE(bench.runner->load({1, saved}));
  bench.play_at_random(100, 3);
  EXPECT_EQ(bench.state(), first_time);
}

TEST(GameRunner, AllocatesNothingInASteadyFrameOrARollback) {
  Bench<arena::Arena> bench;
  LocalControls controls(bench.runner->inputs());
  RandomPlayer player(bench.runner->inputs(), 1);
  const Buffer zeros = bench.zeros();
  Buffer saved;
  const auto allocations_in = [&](int frames) {
    const std::size_t before = tickline::bench::allocations();
    for (int i = 0; i < frames; ++i, ++bench.frame) {
      player.play(controls);
      const std::array<PlayerInput, 2> inputs{{{.bytes = controls.next_input()}, {.bytes = zeros}}};
      controls.mark_taken();
      saved.assign(bench.runner->state().begin(), bench.runner->state().end());
      const StepRequest step(bench.frame, inputs, false, nullptr);
      EXPECT_TRUE(bench.runner->carry_out(std::array<Request, 3>{step, LoadRequest{bench.frame, saved}, step}));
    }
    return tickline::bench::allocations() - before;
  };
  EXPECT_GT(allocations_in(300), 0);
  EXPECT_EQ(allocations_in(1000), 0);
}

struct Dots {
  struct Input {
    int x = 0;
    static constexpr void fields(auto& self, auto& field) { field("x", self.x, Range{0, 15}); }
  };
  struct Dot {
    Vec2 position;
    static constexpr void fields(auto& self, auto& field) { field("position", self.position, Range{-8, 8}); }
  };
  Table<Dot, 4> dots;
  static constexpr void fields(auto& self, auto& field) { field("dots", self.dots); }
  void step(Tick<Input>& tick) {
    dots.spawn();
    if (const int x = tick.input(Seat{0}).x; x != 0) dots.spawn()->position.x = Fixed{x} / 4;
  }
};

TEST(GameRunner, NamesTheFieldThatDiffersWithBothValues) {
  const auto state_after = [](int x) {
    Bench<Dots> bench;
    bench.step(bench.packed({x}));
    return bench.state();
  };
  const Bench<Dots> bench;
  StateFormat& states = bench.runner->states();
  EXPECT_EQ(states.describe_difference(state_after(6), state_after(7)),
            "dots[1].position.x is 1.5 here and 1.75 there");
  EXPECT_EQ(states.describe_difference(state_after(6), state_after(0)), "dots[1] is alive here and not spawned there");
  EXPECT_EQ(states.describe_difference(state_after(6), state_after(6)), "");
}

}  // namespace
}  // namespace tickline::rollback::testing
