#include <cstdlib>
#include <iostream>
#include <sstream>

#include "rollback/match.hpp"

namespace tickline::rollback::testing {
namespace {

MatchSetup random_setup(std::uint64_t seed, Random& random) {
  MatchSetup setup{.seating = one_each(random.integer(2, 8)), .seed = seed, .spectators = random.integer(0, 1)};
  const int last_machine = setup.seating.back();
  for (int extra = random.integer(-3, 2); extra > 0; --extra) setup.seating.push_back(random.integer(0, last_machine));
  setup.spectators_host = random.integer(0, last_machine);
  setup.path = {.rtt = random.integer(0, 300) * 1ms,
                .jitter = random.integer(0, 60) * 1ms,
                .loss = random.integer(0, 25) / 100.0,
                .corruption = random.integer(0, 3) / 100.0,
                .duplication = random.integer(0, 10) / 100.0};
  setup.input_bytes = std::array<std::size_t, 4>{1, 2, 8, 40}.at(static_cast<std::size_t>(random.integer(0, 3)));
  setup.change = random.chance(0.5) ? Fixed{1} : Fixed{0.125};
  setup.ballast_bytes = random.chance(0.2) ? 5000 : 0;
  setup.configure = [sparse = random.chance(0.3), &random](int, P2PConfig& config) {
    config.sparse_saving = sparse;
    config.prediction_window = random.chance(0.1) ? 0 : random.integer(4, 16);
    for (Player& player : config.players) {
      if (player.kind == PlayerKind::local)
        player.input_delay = config.prediction_window == 0 ? automatic_delay : random.integer(-1, 4);
    }
  };
  return setup;
}

/// Does random harm to any machine but the anchor, whose course of the match is so the one that counts.
class Troubles {
 public:
  Troubles(Match& match, Random& random, int anchor) : match_(&match), random_(&random), anchor_(anchor) {}

  void strike() {
    Match& match = *match_;
    const int victim = (anchor_ + random_->integer(1, match.machine_count() - 1)) % match.machine_count();
    if (!match[victim].session) {
      match.network.isolate(victim, false);
      match.start(victim);
      return;
    }
    switch (random_->integer(0, 6)) {
      case 0:
        // Its links die one by one.
        for (int other = 0; other < match.machine_count(); ++other) {
          match.network.path(victim, (other + victim) % match.machine_count()).cut = true;
          match.run_for(random_->integer(0, 40) * 1ms);
        }
        match.kill(victim);
        break;
      case 1:
        match[victim].session.reset();
        break;
      case 2:
        match.start(victim);
        break;
      case 3:
        if (const auto dropped = match.session(anchor_).drop(victim); !dropped) {
          // One of the two may be out already.
          const ErrorKind kind = dropped.error().kind;
          EXPECT_TRUE(kind == ErrorKind::player_disconnected || kind == ErrorKind::not_synchronized);
        }
        break;
      case 4:
        match[victim].paused_until = match.network.now() + random_->integer(100, 8000) * 1ms;
        break;
      case 5: {
        PeerNetwork::Path& path = match.network.path(victim, random_->integer(0, match.machine_count() - 1));
        path.cut = true;
        run_for(random_->integer(100, 8000) * 1ms);
        path.cut = false;
        break;
      }
      default:
        match.network.isolate(victim, true);
        run_for(random_->integer(100, 8000) * 1ms);
        match.network.isolate(victim, false);
    }
  }

  /// As a game would, a machine that has lost the anchor asks to rejoin.
  void run_for(Duration duration) {
    for (; duration > 0s; duration -= 100ms) {
      match_->run_for(100ms);
      for (int machine = 0; machine < match_->machine_count(); ++machine) {
        const auto lost_anchor = [&](const Event& event) {
          return event.kind == EventKind::disconnected && event.handle == anchor_;
        };
        if ((*match_)[machine].session && std::ranges::any_of((*match_)[machine].toy.events, lost_anchor))
          match_->rejoin(machine);
      }
    }
  }

  void mend() {
    for (int machine = 0; machine < match_->machine_count(); ++machine) {
      match_->network.isolate(machine, false);
      if (!(*match_)[machine].session) match_->start(machine);
    }
  }

 private:
  Match* match_;
  Random* random_;
  int anchor_;
};

bool everyone_plays(Match& match) {
  for (int machine = 0; machine < match.machine_count(); ++machine) {
    const Toy& toy = match[machine].toy;
    const auto last = toy.frames.find(toy.confirmed_end - 1);
    if (last == toy.frames.end() || last->second.absent != 0 || match.network.now() < match[machine].paused_until)
      return false;
    if (std::abs(toy.confirmed_end - match[0].toy.confirmed_end) > 60) return false;
  }
  return true;
}

std::string describe(Match& match) {
  std::ostringstream text;
  for (int machine = 0; machine < match.machine_count(); ++machine) {
    const Toy& toy = match[machine].toy;
    text << machine << ": state " << static_cast<int>(match.session(machine).state()) << ", confirmed "
         << toy.confirmed_end;
    for (const Event& event : toy.events) {
      if (event.kind == EventKind::disconnected) text << ", " << event.handle << " left on " << event.frame;
      if (event.kind == EventKind::rejoined) text << ", " << event.handle << " back on " << event.frame;
    }
    text << "\n";
  }
  return text.str();
}

/// A game that was cut off may have gone on by itself. It must agree until it has other players, and follow from its
/// own inputs after that.
void expect_agreed_until_it_parted(const Toy& former, const Toy& reference) {
  bool parted = false;
  for (const auto& [frame, record] : former.frames) {
    if (frame >= former.confirmed_end) break;
    const auto expected = reference.frames.find(frame);
    parted = parted || expected == reference.frames.end() || expected->second.absent != record.absent;
    ASSERT_TRUE(parted || record == expected->second) << "frame " << frame;
    const auto before = former.frames.find(frame - 1);
    ASSERT_TRUE(before == former.frames.end() || state_after(before->second) == record.state_before)
        << "frame " << frame;
  }
}

struct Totals {
  FrameNumber frames = 0;
  int leaves = 0;
  int rejoins = 0;
};

void play(std::uint64_t seed, Totals& totals) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  Random random(seed);
  const MatchSetup setup = random_setup(seed, random);
  Match match(setup);
  const int anchor = setup.spectators_host;
  Troubles troubles(match, random, anchor);
  troubles.run_for(random.integer(0, 4000) * 1ms);
  if (setup.spectators > 0) match.add_spectator();
  for (int count = random.integer(0, 5); count > 0; --count) {
    troubles.strike();
    troubles.run_for(random.integer(0, 1) * random.integer(0, 6000) * 1ms + random.integer(0, 600) * 1ms);
  }
  troubles.mend();

  // Everyone must be in, and stay in for longer than any timeout that was running.
  int calm_seconds = 0;
  FrameNumber calm_from = 0;
  for (int second = 0; second < 120 && calm_seconds < 12; ++second) {
    troubles.run_for(1s);
    calm_seconds = everyone_plays(match) ? calm_seconds + 1 : 0;
    if (calm_seconds == 0) calm_from = match[anchor].toy.confirmed_end;
  }
  ASSERT_EQ(calm_seconds, 12) << "it hangs:\n" << describe(match);
  ASSERT_GT(match[anchor].toy.confirmed_end - calm_from, 120) << "it hangs";
  ASSERT_TRUE(match.agree());
  for (const Toy& former : match.former_games) expect_agreed_until_it_parted(former, match[anchor].toy);
  totals.frames += match[anchor].toy.confirmed_end;
  totals.leaves += match[anchor].toy.count(EventKind::disconnected);
  totals.rejoins += match[anchor].toy.count(EventKind::rejoined);
}

std::uint64_t number_from(const char* variable, std::uint64_t otherwise) {
  const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  return text == nullptr ? otherwise : std::stoull(text);
}

/// TICKLINE_SEEDS=1000 is the full run.
TEST(SeededRuns, EndWithEveryoneInAndEveryConfirmedFrameAlike) {
  const std::uint64_t first = number_from("TICKLINE_FIRST_SEED", 0);
  const std::uint64_t count = number_from("TICKLINE_SEEDS", 25);
  Totals totals;
  for (std::uint64_t seed = first; seed < first + count; ++seed) play(seed, totals);
  std::cout << count << " runs, " << totals.frames << " confirmed frames, " << totals.leaves << " leaves, "
            << totals.rejoins << " rejoins\n";
}

}  // namespace
}  // namespace tickline::rollback::testing
