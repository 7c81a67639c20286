#include "rollback/match.hpp"

namespace tickline::rollback::testing {
namespace {

FrameNumber behind(Match& match, const Watcher& watcher) { return match.session(0).frame() - watcher.toy.next_frame; }

TEST(Spectator, OneSeesItFromTheStartAndALateOneFromASnapshot) {
  Match match({.path = {.rtt = 100ms, .jitter = 20ms, .loss = 0.2}, .ballast_bytes = 20000, .spectators = 2});
  const Watcher& early = match.add_spectator();
  match.run_for(10s);
  const Watcher& late = match.add_spectator();
  match.run_for(6s);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(early.toy.frames.begin()->first, 0);
  EXPECT_EQ(early.toy.loads + early.toy.saves + early.toy.predicted_inputs, 0);
  EXPECT_GT(late.toy.frames.begin()->first, 500);
  EXPECT_EQ(late.toy.loads, 1);
  EXPECT_LT(behind(match, late), 30);
  EXPECT_EQ(match[0].toy.event(EventKind::synchronized).handle, 3);
  EXPECT_GT(match.session(0).stats(3).value().ping_ms, 100);
}

TEST(Spectator, AfterAMinutesPauseItCatchesUpAtItsSpeedAndNoPlayerNotices) {
  Match match({.path = {.rtt = 60ms}, .spectators = 1});
  Watcher& watcher = match.add_spectator([](SpectatorConfig& config) { config.catch_up_speed = 4; });
  match.run_for(2s);
  watcher.paused_until = match.network.now() + 60s;
  match.run_for(62s);
  const FrameNumber resumed_on = watcher.toy.next_frame;
  match.run_for(5s);
  EXPECT_NEAR(static_cast<double>(watcher.toy.next_frame - resumed_on), 5 * 60 * 4, 8);
  EXPECT_NEAR(static_cast<double>(watcher.session.value().frames_behind()), static_cast<double>(behind(match, watcher)),
              12);
  match.run_for(15s);
  EXPECT_LT(behind(match, watcher), 20);
  EXPECT_EQ(watcher.toy.loads, 0);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(match[0].stalled_frames + match[1].stalled_frames, 0);
  EXPECT_EQ(match[0].toy.event(EventKind::rejoined).handle, 2);
}

TEST(Spectator, OneThatFallsPastTheLogOrLosesItsLinkJumpsAhead) {
  Match match({.path = {.rtt = 60ms}, .spectators = 2});
  Watcher& sleeper = match.add_spectator();
  const Watcher& unplugged = match.add_spectator();
  match.run_for(2s);
  sleeper.paused_until = match.network.now() + 150s;
  match.network.isolate(3, true);
  match.run_for(150s);
  EXPECT_EQ(unplugged.toy.count(EventKind::disconnected), 1);
  match.network.isolate(3, false);
  match.run_for(3s);
  EXPECT_TRUE(match.agree());
  EXPECT_LT(std::max(behind(match, sleeper), behind(match, unplugged)), 20);
}

TEST(Spectator, OneThatVanishesCostsNothingAndFreesItsPlace) {
  Match match({.path = {.rtt = 60ms}, .spectators = 1});
  Watcher& first = match.add_spectator();
  match.run_for(2s);
  const Watcher& second = match.add_spectator();
  match.run_for(2s);
  EXPECT_EQ(second.session.value().state(), State::synchronizing);
  match.network.isolate(2, true);
  first.session.reset();
  match.run_for(3s);
  const std::uint64_t packets = match.network.path(0, 2).packets;
  match.run_for(5s);
  EXPECT_EQ(match.network.path(0, 2).packets, packets);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(match[0].stalled_frames, 0);
}

TEST(Spectator, ItIsToldWhenItIsDroppedOrItsHostEnds) {
  Match match({.path = {.rtt = 60ms}, .spectators = 2});
  Watcher& dropped = match.add_spectator();
  match.run_for(500ms);
  const Watcher& other = match.add_spectator();
  match.run_for(2s);
  ASSERT_TRUE(match.session(0).drop(2));
  match.run_for(10s);
  EXPECT_EQ(dropped.session.value().advance(match.network.now()).error().kind, ErrorKind::player_disconnected);
  const FrameNumber confirmed = match.session(0).confirmed_frames();
  match[0].session.reset();
  match.run_for(1s);
  EXPECT_EQ(other.toy.count(EventKind::disconnected), 1);
  EXPECT_GE(other.toy.next_frame, confirmed);
}

TEST(Spectator, ItFollowsAHostThatRejoins) {
  Match match({.seating = {0, 1, 2}, .path = {.rtt = 60ms}, .spectators = 1});
  Watcher& watcher = match.add_spectator();
  match.run_for(2s);
  for (const int other : {1, 2}) match.network.path(other, 0).cut = true;
  match.run_for(8s);
  match.network.isolate(0, false);
  match.rejoin(0);
  match.run_for(1s);
  watcher.toy.frames.clear();
  match.run_for(8s);
  EXPECT_TRUE(match.agree());
  EXPECT_LT(behind(match, watcher), 20);
}

TEST(Spectator, SixteenLargeInputsGetThrough) {
  std::vector<int> seating(max_players, 0);
  seating[1] = 1;
  Match match(
      {.seating = seating, .path = {.rtt = 20ms}, .input_bytes = max_input_bytes, .change = 0.05, .spectators = 1});
  const Watcher& watcher = match.add_spectator();
  match.run_for(6s);
  EXPECT_TRUE(match.agree());
  EXPECT_GT(match[0].toy.confirmed_end, 300);
  EXPECT_LT(behind(match, watcher), 40);
}

TEST(Spectator, LateOnesShareOneBudgetForTheirSnapshots) {
  constexpr int count = 8;
  Match match(
      {.path = {.rtt = 20ms}, .ballast_bytes = 300'000, .spectators = count, .configure = [](int, P2PConfig& config) {
         config.sparse_saving = true;
       }});
  match.run_for(3s);
  std::vector<const Watcher*> watchers(count);
  for (const Watcher*& watcher : watchers) watcher = &match.add_spectator();
  for (int second = 0; second < 14; ++second) {
    match.run_for(1s);
    std::uint64_t bytes = 0;
    for (int place = 0; place < count; ++place) bytes += std::exchange(match.network.path(0, 2 + place).wire_bytes, 0);
    EXPECT_LT(bytes, 520'000U) << second;
  }
  EXPECT_TRUE(match.agree());
  for (const Watcher* watcher : watchers) EXPECT_LT(behind(match, *watcher), 20);
}

TEST(Spectator, WithNoStateToSendItGoesOnFromTheLogOrIsSentAway) {
  Match match({.path = {.rtt = 60ms, .loss = 0.1}, .spectators = 2});
  for (const int machine : {0, 1}) match[machine].toy.keeps_own_states = true;
  Watcher& unplugged = match.add_spectator();
  match.run_for(2s);
  match.network.isolate(2, true);
  match.run_for(7s);
  match.network.isolate(2, false);
  match.run_for(12s);
  EXPECT_TRUE(match.agree());
  EXPECT_LT(behind(match, unplugged), 30);

  unplugged.paused_until = match.network.now() + 140s;
  match.run_for(140s);
  Watcher& late = match.add_spectator();
  match.run_for(3s);
  for (Watcher* watcher : {&unplugged, &late}) {
    EXPECT_EQ(watcher->session.value().advance(match.network.now()).error().kind, ErrorKind::player_disconnected);
  }
  EXPECT_EQ(late.toy.count(EventKind::disconnected), 1);
}

}  // namespace
}  // namespace tickline::rollback::testing
