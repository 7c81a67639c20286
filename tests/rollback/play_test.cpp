#include "rollback/match.hpp"

namespace tickline::rollback::testing {
namespace {

TEST(Play, MachinesSynchronizeWithProgressAndThenRun) {
  Match match({.path = {.rtt = 80ms}});
  EXPECT_EQ(match.session(0).state(), State::initializing);
  match.run_for(30ms);
  EXPECT_EQ(match.session(0).state(), State::synchronizing);
  EXPECT_EQ(match.session(0).advance(match.network.now()).error().kind, ErrorKind::not_synchronized);
  ASSERT_TRUE(match.run_until([&] { return match.all_running(); }, 1s));
  std::vector<std::pair<EventKind, int>> seen;
  for (const Event& event : match[0].toy.events) seen.emplace_back(event.kind, static_cast<int>(event.progress * 100));
  using enum EventKind;
  EXPECT_EQ(seen, (std::vector<std::pair<EventKind, int>>{
                      {synchronizing, 33}, {synchronizing, 66}, {synchronizing, 100}, {synchronized, 100}}));
  EXPECT_EQ(match[0].toy.events[0].handle, 1);
}

TEST(Play, ConfirmedInputsAreTheOnesThatWereGiven) {
  Match match(
      {.seating = {0, 1, 0}, .path = {.rtt = 100ms, .loss = 0.1}, .configure = [](int machine, P2PConfig& config) {
         if (machine == 0) config.players[2].input_delay = 3;
       }});
  match.run_for(5s);
  ASSERT_TRUE(match.agree());
  ASSERT_GT(match[1].toy.confirmed_end, 240);
  for (FrameNumber frame = 3; frame < match[1].toy.confirmed_end; ++frame) {
    const auto at = static_cast<std::size_t>(frame);
    Buffer given = match[0].inputs_taken[0][at];
    for (const Buffer& more : {match[1].inputs_taken[1][at], match[0].inputs_taken[2][at - 3]})
      given.insert(given.end(), more.begin(), more.end());
    ASSERT_EQ(match[1].toy.frames[frame].inputs, given);
  }
}

TEST(Play, ManyPeersAgreeAtHeavyLossWithInputThatAlwaysChanges) {
  for (const int machines : {3, 4, 16}) {
    Match match({.seating = one_each(machines), .path = {.rtt = 100ms, .loss = 0.25}, .change = 1});
    match.run_for(6s);
    EXPECT_TRUE(match.agree());
    EXPECT_GT(match[0].toy.confirmed_end, 180);
    EXPECT_GT(match[0].toy.repeated_steps, 300);
  }
}

TEST(Play, AtAHundredMillisecondsAndFivePercentLossHardlyAFrameStalls) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    Match match({.path = {.rtt = 100ms, .loss = 0.05}, .seed = seed});
    match.run_for(60s);
    for (const int machine : {0, 1}) {
      EXPECT_GT(match.session(machine).frame(), 3550);
      EXPECT_LT(match[machine].stalled_frames, 3550 * 0.005);
    }
  }
}

TEST(Play, TheInputDelayMayChangeOnEveryFrame) {
  Match match({.path = {.rtt = 60ms, .loss = 0.1}, .change = 1});
  match[0].before_frame = [&] {
    const std::array delays{4, 1, 3, 0, max_input_delay};
    const auto frame = static_cast<std::size_t>(match.session(0).frame());
    EXPECT_TRUE(match.session(0).set_input_delay(0, delays.at(frame % 200 == 199 ? 4 : frame % 4)));
  };
  match.run_for(10s);
  EXPECT_TRUE(match.agree());
  EXPECT_GT(match[1].toy.confirmed_end, 500);
}

TEST(Play, ChecksumsRaiseNoFalseAlarmAndSparseSavingSavesLess) {
  std::array<int, 2> saves{};
  for (const bool sparse : {false, true}) {
    Match match({.seating = {0, 1, 2},
                 .path = {.rtt = 150ms, .jitter = 30ms, .loss = 0.1},
                 .configure = [&](int, P2PConfig& config) { config.sparse_saving = sparse; }});
    match.run_for(10s);
    EXPECT_TRUE(match.agree());
    saves.at(sparse ? 1 : 0) = match[0].toy.saves;
  }
  EXPECT_LT(saves[1] * 5, saves[0]);
}

TEST(Play, ADesyncIsReportedOnceWithItsFirstFrameAndBothStates) {
  for (const bool sparse : {false, true}) {
    Match match({.seating = {0, 1, 2}, .path = {.rtt = 200ms, .loss = 0.25}, .configure = [&](int, P2PConfig& config) {
                   config.sparse_saving = sparse;
                   config.describe_difference = [](Bytes local, Bytes remote) {
                     return std::to_string(local[0] ^ remote[0]);
                   };
                 }});
    // Without sparse saving it heals again, so only a checksum that covers every frame can tell.
    const FrameNumber healed = sparse ? 104 : 101;
    std::uint64_t truth = 0;
    match[2].toy.on_step = [&](const StepRequest& step, std::uint64_t& state) {
      if (step.frame == healed - 1) truth = std::exchange(state, state ^ 5);
      if (step.frame == healed && !sparse) state = state_after({truth, 0, match[2].toy.frames[healed].inputs});
    };
    match.run_for(8s);
    EXPECT_EQ(match[0].toy.count(EventKind::desync), 1);
    EXPECT_EQ(match[2].toy.count(EventKind::desync), 2);
    const Event event = match[0].toy.event(EventKind::desync);
    EXPECT_EQ(event.handle, 2);
    EXPECT_EQ(event.frame, healed);
    EXPECT_EQ(event.detail, "the states first differ on frame " + std::to_string(healed) + ": 5");
    EXPECT_EQ(event.local_checksum, match[2].toy.event(EventKind::desync).remote_checksum);
  }
}

TEST(Play, LargeInputsAndALongBacklogAreSplitAcrossPackets) {
  Match match({.seating = {0, 0, 0, 1},
               .path = {.rtt = 100ms, .loss = 0.05},
               .input_bytes = max_input_bytes,
               .change = 1,
               .configure = [](int, P2PConfig& config) { config.prediction_window = max_prediction_window; }});
  match.run_for(2s);
  match.network.isolate(0, true);
  match.run_for(2s);
  match.network.isolate(0, false);
  match.run_for(4s);
  const FrameNumber recovered = match[1].toy.confirmed_end;
  match.run_for(2s);
  EXPECT_TRUE(match.agree());
  EXPECT_GT(match[1].toy.confirmed_end - recovered, 100);
}

TEST(Play, DamagedPacketsAreDiscarded) {
  for (const double share : {0.01, 0.3}) {
    Match match({.seating = {0, 1, 2}, .path = {.rtt = 50ms, .corruption = share}, .change = 1});
    match.run_for(10s);
    EXPECT_TRUE(match.agree());
    EXPECT_GT(match[0].toy.confirmed_end, 480);
    EXPECT_NEAR(match.session(0).stats(1).value().loss, share, 0.1);
  }
}

TEST(Play, APredictorOfTheGamesOwnSavesRollbacks) {
  const auto repeated_steps = [](const Predictor& predictor) {
    Match match({.path = {.rtt = 100ms}, .change = 0, .configure = [&](int, P2PConfig& config) {
                   config.predictor = predictor;
                 }});
    match[1].before_frame = [&] { match[1].controls[1][0] = static_cast<std::uint8_t>(match.session(1).frame() + 1); };
    match[0].before_frame = [&] { match[0].controls[0][0] = static_cast<std::uint8_t>(match.session(0).frame() + 1); };
    match.run_for(4s);
    EXPECT_TRUE(match.agree());
    return match[0].toy.repeated_steps;
  };
  EXPECT_GT(repeated_steps(nullptr), 400);
  EXPECT_EQ(
      repeated_steps([](std::span<std::uint8_t> input, int later) { input[0] += static_cast<std::uint8_t>(later); }),
      0);
}

TEST(Play, StatsDescribeTheLink) {
  Match match({.path = {.rtt = 100ms, .loss = 0.1}});
  match.run_for(15s);
  const NetworkStats stats = match.session(0).stats(1).value();
  // A packet also waits for a poll at each end.
  EXPECT_NEAR(stats.ping_ms, 117, 17);
  EXPECT_LT(stats.jitter_ms, 10);
  EXPECT_NEAR(stats.loss, 0.1, 0.05);
  EXPECT_NEAR(stats.send_queue, 8, 3);
  EXPECT_NEAR(stats.kbps_sent, 31, 3);
  EXPECT_NEAR(stats.kbps_received, 28, 4);
  EXPECT_NEAR(stats.local_frames_ahead, 3, 1.5);
  EXPECT_NEAR(stats.remote_frames_ahead, 3, 1.5);
  EXPECT_NEAR(stats.rollback_depth, 4, 3);
}

TEST(Play, TrafficStaysFlatPastTheWrapOfEveryShortCounter) {
  Match match({.configure = [](int, P2PConfig& config) { config.match.frame_rate = 240; }});
  std::vector<std::uint64_t> bytes;
  for (int i = 0; i < 10; ++i) {
    match.run_for(30s);
    bytes.push_back(std::exchange(match.network.path(0, 1).wire_bytes, 0));
  }
  EXPECT_GT(match[0].toy.confirmed_end, 70000);
  EXPECT_TRUE(match.agree());
  EXPECT_LT(std::ranges::max(bytes), std::ranges::min(bytes) * 102 / 100);
}

TEST(Play, LocalPlayersAloneNeedNoNetworkAndNeverRollBack) {
  Match match({.seating = {0, 0}});
  match.run_for(30s);
  EXPECT_TRUE(match.agree());
  EXPECT_NEAR(static_cast<double>(match[0].toy.confirmed_end), 1800, 2);
  EXPECT_EQ(match[0].toy.loads + match[0].toy.predicted_inputs, 0);
}

}  // namespace
}  // namespace tickline::rollback::testing
