#include "rollback/match.hpp"

namespace tickline::rollback::testing {
namespace {

auto lockstep_with_delay(int delay) {
  return [delay](int machine, P2PConfig& config) {
    config.prediction_window = 0;
    config.players[static_cast<std::size_t>(machine)].input_delay = delay;
  };
}

double frames_in(Match& match, Duration duration) {
  const FrameNumber before = match.session(0).frame();
  match.run_for(duration);
  return static_cast<double>(match.session(0).frame() - before);
}

TEST(Pacing, AMachineThatIsAheadSlowsSmoothlyAndDoesNotOvershoot) {
  Match match({.path = {.rtt = 100ms}, .configure = [](int, P2PConfig& config) { config.prediction_window = 30; }});
  match.run_for(2s);
  match[1].paused_until = match.network.now() + 300ms;
  match.run_for(400ms);
  ASSERT_GT(match.session(0).frame() - match.session(1).frame(), 12);
  TimePoint last_frame_at = match.network.now();
  match[0].before_frame = [&] {
    EXPECT_LE(match.network.now() - std::exchange(last_frame_at, match.network.now()), 19ms);
    EXPECT_GE(match.session(0).frame() - match.session(1).frame(), -2);
  };
  match.run_for(8s);
  EXPECT_LE(match.session(0).frame() - match.session(1).frame(), 1);
  EXPECT_NEAR(frames_in(match, 10s), 600, 1);
}

TEST(Pacing, JitterSpikesDoNotMoveIt) {
  Match match({.path = {.rtt = 60ms, .jitter = 10ms}});
  match.run_for(3s);
  double frames = 0;
  for (int spike = 0; spike < 20; ++spike) {
    match.network.path(spike % 2, 1 - spike % 2).conditions.jitter = 90ms;
    frames += frames_in(match, 250ms);
    match.network.path(spike % 2, 1 - spike % 2).conditions.jitter = 10ms;
    frames += frames_in(match, 750ms);
  }
  EXPECT_NEAR(frames, 1200, 2);
  EXPECT_EQ(match[0].toy.count(EventKind::wait_recommendation) + match[1].toy.count(EventKind::wait_recommendation), 0);
}

TEST(Pacing, ItFollowsASlowerMachineWithoutStalls) {
  Match match({.path = {.rtt = 100ms}});
  match[1].own_period = Duration(1s) / 58;
  match.run_for(5s);
  EXPECT_NEAR(frames_in(match, 20s), 20 * 58, 2);
  EXPECT_EQ(match[0].stalled_frames, 0);
}

TEST(Pacing, ALoopWithItsOwnPaceIsToldToWait) {
  Match match({.path = {.rtt = 40ms}});
  match[0].own_period = Duration(1s) / 61;
  match[1].own_period = Duration(1s) / 60;
  int obeyed = 0;
  match[0].before_frame = [&] {
    if (match[0].toy.count(EventKind::wait_recommendation) == obeyed) return;
    ++obeyed;
    match[0].own_frame_at += match[0].toy.event(EventKind::wait_recommendation).skip_frames * Duration(1s) / 60;
  };
  match.run_for(30s);
  EXPECT_GT(obeyed, 8);
  EXPECT_EQ(match[1].toy.count(EventKind::wait_recommendation), 0);
  EXPECT_EQ(match[0].stalled_frames, 0);
}

TEST(Lockstep, HoldsItsRateWithADelayOfTheWayThereAndAMargin) {
  Match match({.path = {.rtt = 100ms}, .change = 1, .configure = lockstep_with_delay(3 + 1)});
  match.run_for(3s);
  EXPECT_NEAR(frames_in(match, 10s), 600, 1);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(match[0].toy.loads + match[0].toy.predicted_inputs, 0);
}

TEST(Lockstep, WithNoDelayIsSlowButSound) {
  Match match({.path = {.rtt = 100ms, .loss = 0.1}, .change = 1, .configure = lockstep_with_delay(0)});
  match.run_for(10s);
  EXPECT_TRUE(match.agree());
  EXPECT_GT(match[0].toy.confirmed_end, 120);
}

TEST(AutomaticDelay, FollowsTheLink) {
  Match match({.path = {.rtt = 100ms}, .configure = lockstep_with_delay(automatic_delay)});
  const auto set_round_trip = [&](Duration rtt) {
    match.network.path(0, 1).conditions.rtt = match.network.path(1, 0).conditions.rtt = rtt;
  };
  for (const auto& [rtt, least] : {std::pair{100ms, 4}, {300ms, 10}, {30ms, 2}}) {
    set_round_trip(rtt);
    match.run_for(35s);
    EXPECT_NEAR(frames_in(match, 5s), 300, 1);
    EXPECT_NEAR(match.session(0).input_delay(0).value(), least + 1.5, 1.5);
  }
  EXPECT_TRUE(match.agree());
}

TEST(AutomaticDelay, IsNoneWherePredictionIsEnough) {
  Match match({.path = {.rtt = 30ms}, .configure = [](int machine, P2PConfig& config) {
                 config.players[static_cast<std::size_t>(machine)].input_delay = automatic_delay;
               }});
  match.run_for(5s);
  EXPECT_EQ(match.session(0).input_delay(0).value(), 0);
}

}  // namespace
}  // namespace tickline::rollback::testing
