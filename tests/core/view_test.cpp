#include "core/support.hpp"

namespace tickline::testing {
namespace {

constexpr float step_per_frame = Probe::speed / 60;

/// How far `shown` moved on each of the viewer's frames during `duration`.
std::vector<float> steps_seen(ProbeServer& server, Tester& viewer, const Tester& shown, Duration duration) {
  std::vector<float> steps;
  float last = viewer.walker_of(shown).x;
  viewer.on_frame = [&] {
    steps.push_back(viewer.walker_of(shown).x - last);
    last = viewer.walker_of(shown).x;
  };
  server.run_for(duration);
  viewer.on_frame = nullptr;
  return steps;
}

double share_uneven(const std::vector<float>& steps, float expected) {
  const auto uneven = std::ranges::count_if(steps, [&](float step) { return std::abs(step / expected - 1) > 0.3F; });
  return static_cast<double>(uneven) / static_cast<double>(steps.size());
}

TEST(View, TheOwnAvatarAnswersOnTheFrameThatReadsTheKey) {
  ProbeServer server;
  Tester& player = server.join({.path = {.rtt = 250ms}});
  player.input.move = 1;
  const std::vector<float> steps = steps_seen(server, player, player, 100ms);
  EXPECT_GT(steps.at(0), 0);
  EXPECT_EQ(server.walker(player).x, 0);
  EXPECT_EQ(share_uneven(steps_seen(server, player, player, 5s), step_per_frame), 0);
}

TEST(View, ACorrectionFadesIn) {
  ProbeServer server;
  Tester& player = server.join({.path = {.rtt = 100ms}});
  server.walker(player).x = 3;
  const std::vector<float> steps = steps_seen(server, player, player, 1500ms);
  EXPECT_LT(std::ranges::max(steps), 0.5);
  EXPECT_GE(std::ranges::min(steps), 0);
  EXPECT_FLOAT_EQ(player.walker_of(player).x, 3);
  EXPECT_EQ(player.core().stats().corrections, 1U);
}

TEST(View, OthersMoveEvenlyAndTheDelayFollowsTheNetwork) {
  ProbeServer server;
  Tester& walker = server.join();
  Tester& viewer = server.join({.path = {.rtt = 100ms}});
  walker.input.move = 1;
  server.run_for(1s);
  EXPECT_EQ(share_uneven(steps_seen(server, viewer, walker, 5s), step_per_frame), 0);
  EXPECT_LT(viewer.core().stats().interpolation_delay_ms, 30);

  viewer.client().set_path({.rtt = 100ms, .jitter = 50ms, .loss = 0.1});
  server.run_for(3s);
  EXPECT_LT(share_uneven(steps_seen(server, viewer, walker, 20s), step_per_frame), 0.03);
  EXPECT_GT(viewer.core().stats().interpolation_delay_ms, 50);

  viewer.client().set_path({.rtt = 100ms});
  server.run_for(5s);
  EXPECT_LT(viewer.core().stats().interpolation_delay_ms, 30);
}

TEST(View, ASlowRoomStillLooksSmooth) {
  ProbeServer server;
  Tester& walker = server.join(asking({.mode = JoinMode::create, .tick_rate = 5}));
  Tester& viewer = server.join(asking({.mode = JoinMode::join, .room = walker.room()}));
  walker.input.move = 1;
  server.run_for(3s);
  EXPECT_EQ(share_uneven(steps_seen(server, viewer, walker, 5s), step_per_frame), 0);
  EXPECT_EQ(share_uneven(steps_seen(server, walker, walker, 5s), step_per_frame), 0);
}

TEST(View, ARespawnJumpsForItsOwnerAndForOthers) {
  ProbeServer server;
  Tester& mover = server.join({.path = {.rtt = 100ms}, .frame_time = 3ms});
  Tester& viewer = server.join({.path = {.rtt = 100ms, .loss = 0.2}, .frame_time = 3ms});
  const auto frames_in_motion = [&](Tester& watcher) {
    return std::ranges::count_if(steps_seen(server, watcher, mover, 1s), [](float step) { return step != 0; });
  };
  for (Tester* watcher : {&mover, &viewer}) {
    server.walker(mover).x += 5;
    server.walker(mover).teleport();
    EXPECT_EQ(frames_in_motion(*watcher), 1);
    // Across the map, it needs no call.
    server.walker(mover).x += watcher == &mover ? 1500 : -1500;
    EXPECT_EQ(frames_in_motion(*watcher), 1);
  }
}

TEST(View, AnAngleBlendsTheShortWayRound) {
  ProbeServer server;
  Tester& spinner = server.join();
  Tester& viewer = server.join({.frame_time = 5ms});
  spinner.input.move = 1;
  server.run_for(1s);
  Angle last = viewer.walker_of(spinner).heading;
  int frames = 0;
  viewer.on_frame = [&] {
    const Angle now = viewer.walker_of(spinner).heading;
    EXPECT_NEAR((now - last).radians().to_double(), 0.052, 0.015);
    last = now;
    ++frames;
  };
  server.run_for(2s);
  EXPECT_EQ(frames, 400);
}

TEST(View, AClientWithoutTheGameCanSupplyItsOwnPrediction) {
  ProbeServer server;
  const auto step = [](const Section& /*section*/, std::uint32_t* row, const std::uint32_t* input, int /*rate*/) {
    row[0] += (input[0] - 2) * 10;
  };
  Tester& player = server.join({.core = {.predictor = Predictor{"walkers", step}}, .path = {.rtt = 200ms}});
  player.input.move = 1;
  EXPECT_GT(steps_seen(server, player, player, 50ms).at(0), 0);

  const Tester& mistaken = server.join({.core = {.predictor = Predictor{"walker", step}}});
  EXPECT_EQ(mistaken.error().message, "predict names \"walker\", which is no table");
  EXPECT_EQ(server.room_of(player).player_count(), 1);
}

}  // namespace
}  // namespace tickline::testing
