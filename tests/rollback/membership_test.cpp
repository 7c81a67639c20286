#include "rollback/match.hpp"

namespace tickline::rollback::testing {
namespace {

/// The first frame on which the player is absent, from `from` on.
FrameNumber leave_frame(const Toy& toy, int player, FrameNumber from = 0) {
  const auto found = std::find_if(toy.frames.lower_bound(from), toy.frames.end(),
                                  [&](const auto& entry) { return (entry.second.absent >> player & 1) != 0; });
  return found == toy.frames.end() ? -1 : found->first;
}

std::uint32_t absent_now(const Toy& toy) { return toy.frames.rbegin()->second.absent; }

TEST(Leaving, LinksThatDieFramesApartGiveOneLeaveFrameForSurvivorsAndSpectators) {
  for (int gap = 0; gap < 8; ++gap) {
    Match match({.seating = {0, 1, 2},
                 .path = {.rtt = 60ms, .loss = 0.1},
                 .seed = static_cast<std::uint64_t>(gap),
                 .change = 1,
                 .spectators = 1});
    const Watcher& watcher = match.add_spectator();
    match.run_for(2s);
    match.network.path(2, gap % 2).cut = true;
    match.run_for(gap * 17ms);
    const FrameNumber confirmed = match[1 - gap % 2].toy.confirmed_end;
    match.kill(2);
    match.run_for(8s);
    ASSERT_TRUE(match.agree());
    const Event left = match[0].toy.event(EventKind::disconnected);
    EXPECT_EQ(left.handle, 2);
    EXPECT_GE(left.frame, confirmed);
    EXPECT_EQ(match[1].toy.event(EventKind::disconnected).frame, left.frame);
    for (const Toy* toy : {&std::as_const(match[0]).toy, &std::as_const(match[1]).toy, &watcher.toy}) {
      EXPECT_EQ(leave_frame(*toy, 2), left.frame);
      EXPECT_GT(toy->confirmed_end, left.frame + 60);
    }
  }
}

TEST(Leaving, TheOnlyHolderOfALeaversLastInputsMayDieAtAnyMomentToo) {
  for (int moment = 0; moment < 24; ++moment) {
    Match match({.seating = one_each(4),
                 .path = {.rtt = 100ms, .loss = 0.2},
                 .seed = static_cast<std::uint64_t>(moment),
                 .change = 1});
    match.run_for(2s);
    match.network.path(3, 0).cut = match.network.path(3, 1).cut = true;
    match.run_for(70ms);
    match.kill(3);
    match.run_for(4900ms + moment * 20ms);
    match.network.path(2, 0).cut = true;
    match.run_for(40ms);
    match.kill(2);
    match.run_for(8s);
    ASSERT_TRUE(match.agree()) << moment;
    EXPECT_EQ(absent_now(match[0].toy), 0b1100U);
  }
}

TEST(Leaving, ADropWithNothingPredictedCausesNoRollback) {
  Match match({.change = 1, .configure = [](int machine, P2PConfig& config) {
                 config.players[static_cast<std::size_t>(machine)].input_delay = 3;
               }});
  match.run_for(2s);
  const int loads = match[0].toy.loads;
  const FrameNumber frame = match.session(0).frame();
  ASSERT_TRUE(match.session(0).drop(1));
  match.run_for(1s);
  EXPECT_EQ(match[0].toy.loads, loads);
  const FrameNumber left = match[0].toy.event(EventKind::disconnected).frame;
  EXPECT_EQ(leave_frame(match[0].toy, 1), left);
  EXPECT_TRUE(left >= frame && left <= frame + 3) << "its inputs that had come still count";
  EXPECT_EQ(match[1].toy.event(EventKind::disconnected).handle, 0);
  EXPECT_EQ(match.session(0).drop(1).error().kind, ErrorKind::player_disconnected);
  EXPECT_EQ(match.session(0).stats(1).error().kind, ErrorKind::player_disconnected);
}

TEST(Leaving, WhenOneDirectionDiesBothSidesReachTheSameOutcomeInTime) {
  Match match({.path = {.rtt = 80ms}});
  match.run_for(2s);
  match.network.path(0, 1).cut = true;
  match.run_for(1s);
  for (const int machine : {0, 1}) EXPECT_EQ(match[machine].toy.count(EventKind::interrupted), 1);
  match.run_for(4300ms);
  for (const int machine : {0, 1}) EXPECT_EQ(match[machine].toy.event(EventKind::disconnected).handle, 1 - machine);
}

TEST(Leaving, AMachineThatHearsNobodyTakesNobodyWithIt) {
  for (int deaf = 0; deaf < 4; ++deaf) {
    // Its hearing may come back just as it gives up.
    for (Duration outage = 4900ms; outage < 6s; outage += 150ms) {
      Match match({.seating = one_each(4), .path = {.rtt = 80ms, .loss = 0.05}});
      match.run_for(1s);
      for (int other = 0; other < 4; ++other) match.network.path(other, deaf).cut = true;
      match.run_for(outage);
      match.network.isolate(deaf, false);
      match.run_for(3s);
      for (int other = 0; other < 4; ++other) {
        if (other == deaf) continue;
        ASSERT_EQ(absent_now(match[other].toy) & ~(1U << deaf), 0U) << deaf << " " << outage.count();
      }
    }
  }
}

TEST(Leaving, ADeadLinkBetweenTwoOfFourCostsOnlyOneOfThem) {
  Match match({.seating = one_each(4), .path = {.rtt = 200ms, .loss = 0.1}});
  match.run_for(2s);
  match.network.path(1, 2).cut = match.network.path(2, 1).cut = true;
  match.run_for(9s);
  EXPECT_EQ(absent_now(match[2].toy), 0b1011U);
  match.kill(2);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(absent_now(match[0].toy), 0b0100U);
}

TEST(Leaving, ASessionThatEndsSaysSoAndItsLastFramesCount) {
  Match match({.seating = {0, 1, 2, 2}, .path = {.rtt = 60ms}});
  match.run_for(2s);
  const FrameNumber played = match.session(2).frame();
  match[2].session.reset();
  match.run_for(400ms);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(match[0].toy.count(EventKind::disconnected), 2);
  EXPECT_EQ(match[0].toy.event(EventKind::disconnected).frame, played);
}

TEST(Lag, SecondsOfItAreWaitedOut) {
  Match match({.seating = {0, 1, 2}, .path = {.rtt = 60ms}});
  match.run_for(2s);
  match.network.isolate(1, true);
  match.run_for(3s);
  match.network.isolate(1, false);
  match[2].paused_until = match.network.now() + 1500ms;
  match.run_for(5s);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(match[0].toy.count(EventKind::interrupted), 2);
  EXPECT_EQ(match[0].toy.count(EventKind::resumed), 2);
  EXPECT_EQ(absent_now(match[0].toy), 0U);
  EXPECT_GT(match[0].toy.confirmed_end, 280);
}

TEST(Lag, ARoundTripOfSecondsIsSlowButSound) {
  Match match({.seating = {0, 1, 2}, .path = {.rtt = 3s, .jitter = 100ms, .loss = 0.1}});
  match.run_for(40s);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(absent_now(match[0].toy), 0U);
  EXPECT_GT(match[0].toy.confirmed_end, 100);
}

TEST(Lag, TimeoutsHoldAtOneFrameASecond) {
  Match match({.spectators = 1, .configure = [](int, P2PConfig& config) { config.match.frame_rate = 1; }});
  const Watcher& watcher = match.add_spectator([](SpectatorConfig& config) { config.match.frame_rate = 1; });
  match.run_for(30s);
  ASSERT_TRUE(match.agree());
  ASSERT_EQ(match[1].toy.count(EventKind::disconnected) + watcher.toy.count(EventKind::disconnected), 0);
  match.kill(0);
  match.run_for(7s);
  EXPECT_EQ(match[1].toy.count(EventKind::disconnected), 1);
  EXPECT_EQ(watcher.toy.count(EventKind::disconnected), 1);
}

TEST(Starting, MachinesMayComeLateRestartAndKnowOnlySomeAddresses) {
  Match match({.seating = {0, 1, 2}, .path = {.rtt = 60ms}, .configure = [](int machine, P2PConfig& config) {
                 for (std::size_t later = static_cast<std::size_t>(machine) + 1; later < 3; ++later)
                   config.players[later].address.clear();
               }});
  match.kill(2);
  match.run_for(20s);
  match.start(1);
  match.run_for(20s);
  EXPECT_EQ(match.session(0).state(), State::synchronizing);
  match.start(2);
  match.run_for(3s);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(leave_frame(match[0].toy, 1), -1);
}

TEST(Starting, ProgramsThatAreAllRestartedOneAfterAnotherPlayOnOrAnew) {
  for (Duration gap = 0ms; gap < 1500ms; gap += 60ms) {
    for (const int machines : {2, 3}) {
      Match match({.seating = one_each(machines), .path = {.rtt = 60ms, .loss = 0.05}});
      match.run_for(1s);
      for (int machine = 0; machine < machines; ++machine) {
        match.start(machine);
        match.run_for(gap);
      }
      match.run_for(15s);
      for (int machine = 0; machine < machines; ++machine) {
        ASSERT_GT(match[machine].toy.frames.size(), 100U) << gap.count() << " " << machines;
        ASSERT_EQ(absent_now(match[machine].toy), 0U) << gap.count() << " " << machines;
      }
      const FrameNumber frame = match[0].toy.confirmed_end - 30;
      EXPECT_TRUE(match[0].toy.frames[frame] == match[machines - 1].toy.frames[frame]);
    }
  }
}

TEST(Starting, AMachineThatNeverComesCanBeDropped) {
  Match match({.seating = {0, 1, 2}, .path = {.rtt = 60ms}});
  match.kill(2);
  match.run_for(1s);
  ASSERT_TRUE(match.session(1).drop(2));
  match.run_for(2s);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(leave_frame(match[0].toy, 2), 0);
}

TEST(Rejoining, ARestartedProgramTakesItsSeatsBackOnAnAgreedFrameAndNobodyWaits) {
  for (const Duration away : {100ms, 8000ms}) {
    for (const bool sparse : {false, true}) {
      Match match({.seating = {0, 1, 2, 0},
                   .path = {.rtt = 80ms, .loss = 0.02},
                   .configure = [&](int, P2PConfig& config) { config.sparse_saving = sparse; }});
      match.run_for(2s);
      match.kill(0);
      match.run_for(away);
      match.start(0);
      ASSERT_TRUE(match.run_until([&] { return match[1].toy.count(EventKind::rejoined) == 2; }, 3s));
      const int stalls = match[1].stalled_frames;
      match.run_for(3s);
      ASSERT_TRUE(match.agree());
      const FrameNumber back = match[1].toy.event(EventKind::rejoined).frame;
      for (const int machine : {0, 2}) EXPECT_EQ(match[machine].toy.event(EventKind::rejoined).frame, back);
      EXPECT_EQ(match[2].toy.frames[back - 1].absent, 0b1001U);
      EXPECT_EQ(leave_frame(match[2].toy, 0, back), -1);
      EXPECT_LE(match[1].stalled_frames, stalls + 1);
    }
  }
}

TEST(Rejoining, ALargeStateGetsThroughLossWhileTheOthersWait) {
  Match match({.path = {.rtt = 300ms, .loss = 0.25}, .ballast_bytes = 1 << 20, .configure = [](int, P2PConfig& config) {
                 config.sparse_saving = true;
               }});
  match.run_for(3s);
  match.start(1);
  ASSERT_TRUE(match.run_until([&] { return match[1].toy.confirmed_end > 0 && absent_now(match[1].toy) == 0; }, 40s));
  match.run_for(1s);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(match[0].toy.count(EventKind::rejoined), 1);
  EXPECT_EQ(match[1].toy.count(EventKind::stranded), 0);
}

TEST(Rejoining, ASideThatWasCutOffAsksAndIsLetIn) {
  Match match({.path = {.rtt = 80ms}});
  match.run_for(2s);
  match.network.isolate(1, true);
  match.run_for(7s);
  match.rejoin(1);
  match.run_for(20s);
  match.network.isolate(1, false);
  match.run_for(4s);
  EXPECT_TRUE(match.agree());
  EXPECT_EQ(absent_now(match[0].toy), 0U);
}

TEST(Rejoining, AnyMachineMayDieAtAnyMomentOfIt) {
  for (int moment = 0; moment < 60; ++moment) {
    Match match({.seating = one_each(4),
                 .path = {.rtt = 100ms, .loss = 0.1},
                 .seed = static_cast<std::uint64_t>(moment),
                 .change = 1});
    match.run_for(1500ms);
    match.start(3);
    match.run_for(400ms + moment / 3 * 50ms);
    const int victim = std::array{0, 1, 3}.at(static_cast<std::size_t>(moment % 3));
    match.network.path(victim, 2).cut = true;
    match.run_for(50ms);
    match.kill(victim);
    match.run_for(16s);
    ASSERT_TRUE(match.agree()) << moment;
    ASSERT_EQ(absent_now(match[2].toy), 1U << victim) << moment;
  }
}

TEST(Rejoining, TheSenderOfASnapshotMayDieWithInputsThatOnlyTheSnapshotHolds) {
  for (int moment = 0; moment < 8; ++moment) {
    Match match({.seating = one_each(3), .path = {.rtt = 60ms}, .change = 1, .configure = [](int, P2PConfig& config) {
                   config.sparse_saving = true;
                 }});
    match.run_for(1500ms + moment * 17ms);
    match.start(2);
    ASSERT_TRUE(match.run_until([&] { return match[1].toy.count(EventKind::rejoined) == 1; }, 3s));
    match.network.path(0, 1).cut = true;
    match.run_for(600ms);
    match.kill(0);
    const FrameNumber confirmed = match[1].toy.confirmed_end;
    match.run_for(12s);
    ASSERT_GT(match[1].toy.confirmed_end, confirmed + 200) << moment;
    ASSERT_TRUE(match.agree()) << moment;
    ASSERT_EQ(absent_now(match[2].toy), 0b001U) << moment;
  }
}

/// Whoever is told that it is stranded makes a new session, and all must then be in one new match.
void expect_new_match_after_stranding(Match& match) {
  for (int step = 0; step < 90; ++step) {
    match.run_for(100ms);
    for (int machine = 0; machine < match.machine_count(); ++machine) {
      if (match[machine].toy.count(EventKind::stranded) > 0) match.start(machine);
    }
  }
  ASSERT_TRUE(match.agree());
  EXPECT_EQ(leave_frame(match[0].toy, 1), -1);
}

TEST(Stranded, AllWhoAskToRejoinAfterASharedOutageAreToldAndCanStartAnew) {
  Match match({.seating = one_each(3), .path = {.rtt = 60ms, .loss = 0.05}});
  match.run_for(2s);
  for (const int machine : {0, 1}) match.network.isolate(machine, true);
  match.run_for(6s);
  for (const int machine : {0, 1, 2}) {
    match.rejoin(machine);
    match.network.isolate(machine, false);
    match.run_for(1ms);
  }
  expect_new_match_after_stranding(match);
}

TEST(Stranded, SoIsOneWhoseFellowsAllCrashed) {
  Match match({.seating = one_each(3), .path = {.rtt = 60ms, .loss = 0.05}});
  match.run_for(2s);
  for (const int machine : {1, 2}) match.kill(machine);
  match.run_for(6s);
  match.rejoin(0);
  for (const int machine : {1, 2}) match.start(machine);
  expect_new_match_after_stranding(match);
}

TEST(Stranded, SoIsOneThatNoStateCanBeSentTo) {
  Match match({.path = {.rtt = 60ms}});
  for (const int machine : {0, 1}) match[machine].toy.keeps_own_states = true;
  match.run_for(2s);
  match.start(1);
  match.run_for(20s);
  EXPECT_EQ(match[1].toy.count(EventKind::stranded), 1);
}

TEST(Rematch, WithoutRejoiningADropLastsAndNewSessionsStartANewMatch) {
  Match match({.seating = one_each(3), .path = {.rtt = 60ms, .loss = 0.05}, .configure = [](int, P2PConfig& config) {
                 config.allow_rejoin = false;
               }});
  match.run_for(2s);
  ASSERT_TRUE(match.session(0).drop(2));
  match.start(2);
  match.run_for(8s);
  EXPECT_EQ(absent_now(match[0].toy), 0b100U);
  EXPECT_EQ(match[2].toy.count(EventKind::stranded), 1);
  for (const int machine : {0, 1}) {
    match[machine].session.reset();
    match.start(machine);
    match.run_for(3s);
  }
  ASSERT_TRUE(match.agree());
  for (const int machine : {0, 1, 2}) EXPECT_EQ(match[machine].toy.frames.begin()->first, 0);
  EXPECT_EQ(absent_now(match[0].toy), 0U);
}

}  // namespace
}  // namespace tickline::rollback::testing
