#include <set>

#include "arena/arena.hpp"
#include "core/support.hpp"
#include "plaza/plaza.hpp"
#include "sim/authoritative.hpp"

namespace tickline::testing {
namespace {

/// Steps a game with inputs set by hand.
template <class T>
class Bench {
 public:
  explicit Bench(std::size_t players) : inputs(players) {
    for (std::size_t i = 0; i < players; ++i) joins_.push_back(static_cast<Seat>(i));
    step();
  }

  T& game() { return *static_cast<T*>(instance_.object()); }

  void step(int ticks = 1) {
    const Layout& layout = game_of<T>().model->input();
    std::vector<Lanes> lanes(inputs.size(), Lanes(layout.size()));
    std::vector<detail::PlayerState> states;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      layout.object_to_lanes(&inputs[i], lanes[i].data());
      states.push_back({.input = {&layout, lanes[i].data()}});
    }
    for (Frame frame; ticks > 0; --ticks) {
      instance_.step({.joins = joins_, .states = states, .random = &random_});
      instance_.capture(frame);
      joins_.clear();
    }
  }

  std::vector<typename T::Input> inputs;

 private:
  Instance instance_{game_of<T>()};
  Random random_{1};
  std::vector<Seat> joins_;
};

TEST(Plaza, AvatarsWalkAtFiveMetresASecondFacingTheirWayUpToTheEdge) {
  Bench<plaza::Plaza> bench(1);
  const plaza::Avatar& avatar = *bench.game().avatars.begin();
  const Vec3 start = avatar.position;
  bench.inputs[0] = {.move_x = -30, .move_y = 40};
  bench.step(60);
  EXPECT_LT(length(avatar.position - start - Vec3{-3, 0, 4}), Fixed{0.1});
  EXPECT_LT(length(avatar.rotation * Vec3{0, 0, 1} - Vec3{-0.6, 0, 0.8}), Fixed{0.005});
  EXPECT_EQ(avatar.animation, plaza::Animation::walk_west);
  bench.step(3000);
  EXPECT_EQ(avatar.position, (Vec3{-128, 1, 128}));
}

TEST(Plaza, AFullRoomFillsTheSpawnGrid) {
  Bench<plaza::Plaza> bench(256);
  std::set<std::pair<Fixed, Fixed>> spots;
  for (const auto& avatar : bench.game().avatars) spots.emplace(avatar.position.x, avatar.position.z);
  EXPECT_EQ(spots.size(), 256U);
  EXPECT_EQ(*spots.begin(), std::pair(Fixed{-75}, Fixed{-75}));
  EXPECT_EQ(*spots.rbegin(), std::pair(Fixed{75}, Fixed{75}));
}

TEST(Arena, ThreeHitsScoreAndAPillarShields) {
  Bench<arena::Arena> bench(2);
  arena::Ship& shooter = *bench.game().ships.owned_by(Seat{0});
  arena::Ship& target = *bench.game().ships.owned_by(Seat{1});
  shooter.position = {-6, 0};
  target.position = {6, 0};
  bench.inputs[0] = {.aiming = true, .fire = true};
  bench.step(60);
  EXPECT_EQ(target.health, 3);

  shooter.position.y = target.position.y = 10;
  bench.step(60);
  EXPECT_EQ(shooter.score, 1);
  EXPECT_GT(target.respawn, 0);
  bench.inputs[0] = {};
  bench.step(120);
  EXPECT_EQ(target.health, 3);
  EXPECT_EQ(bench.game().beams.size(), 0U);
}

TEST(Simulate, EverySnapshotEqualsTheServersStateOverManySeeds) {
  const RecordedInputs mashing{{"move_x", "move_y", "fire"},
                               {{127, 0, 1, -90, 40, 0, 0, 0, 1, 3, -127, 0, 3, -127, 0}}};
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const bool arena = seed % 2 == 0;
    const auto report = simulate_authoritative({.game = arena ? game_of<arena::Arena>() : game_of<plaza::Plaza>(),
                                                .players = 6,
                                                .ticks = 400,
                                                .seed = seed,
                                                .start_tick = 65536 - random.integer(0, 400),
                                                .path = {.rtt = seed < 10 ? 250ms : 1ms * random.integer(0, 250),
                                                         .jitter = 1ms * random.integer(0, 40),
                                                         .loss = seed < 10 ? 0.2 : random.number(0, 0.2).to_double(),
                                                         .duplication = 0.02},
                                                .inputs = arena ? &mashing : nullptr})
                            .value();
    EXPECT_EQ(report.mismatches, 0U) << "seed " << seed << ": " << report.first_mismatch;
    EXPECT_EQ(report.decode_errors, 0U) << "seed " << seed;
    EXPECT_GT(report.states_compared, 1000U) << "seed " << seed;
  }
}

TEST(Simulate, ASteadyNetworkNeedsNoCorrectionFromTheFirstFrame) {
  for (const Duration rtt : {0ms, 30ms, 200ms}) {
    EXPECT_EQ(
        simulate_authoritative({.game = game_of<plaza::Plaza>(), .players = 16, .path = {.rtt = rtt}})->corrections,
        0U);
  }
}

TEST(Simulate, ASeedRepeatsExactly) {
  const auto checksum = [](std::uint64_t seed) {
    return simulate_authoritative(
               {.game = game_of<arena::Arena>(), .ticks = 200, .seed = seed, .path = {.rtt = 90ms, .loss = 0.1}})
        ->final_checksum;
  };
  EXPECT_EQ(checksum(1), checksum(1));
  EXPECT_NE(checksum(1), checksum(2));
}

}  // namespace
}  // namespace tickline::testing
