#include "rollback/match.hpp"

#include "session/p2p_core.hpp"
#include "session/spectator_core.hpp"
#include "sim/fake_peer_crypto.hpp"

namespace tickline::rollback::testing {
namespace {

void note_stall(Program& program, FrameNumber frame) {
  if (std::exchange(program.last_stalled, frame) != frame) ++program.stalled_frames;
}

}  // namespace

Match::Match(MatchSetup setup)
    : network(std::ranges::max(setup.seating) + 2 + setup.spectators, setup.path, setup.seed),
      setup_(std::move(setup)),
      random_(setup_.seed),
      machines_(static_cast<std::size_t>(std::ranges::max(setup_.seating) + 1)) {
  for (int machine = 0; machine < machine_count(); ++machine) start(machine);
}

P2PConfig Match::config_for(int machine) {
  P2PConfig config{.match = {"toy", setup_.input_bytes}, .secret = "players", .spectator_secret = "watchers"};
  for (const int owner : setup_.seating)
    config.players.push_back(owner == machine ? Player::local() : Player::remote(std::to_string(owner)));
  for (int i = 0; machine == setup_.spectators_host && i < setup_.spectators; ++i)
    config.players.push_back(Player::spectator());
  config.network.transport = network.open(machine);
  if (setup_.configure) setup_.configure(machine, config);
  return config;
}

Result<P2PSession> Match::create(P2PConfig config) {
  return P2PCore::create(std::move(config), std::make_shared<FakePeerCrypto>(random_.next()));
}

void Match::start(int machine) {
  kill(machine);
  former_games.push_back(std::move((*this)[machine].toy));
  Machine& started = (*this)[machine] = {};
  started.session = create(config_for(machine)).value();
  started.toy.ballast_bytes = setup_.ballast_bytes;
  started.paused_until = network.now() + random_.integer(0, 16) * 1ms;
  for (int player = 0; player < std::ssize(setup_.seating); ++player) {
    if (setup_.seating[static_cast<std::size_t>(player)] == machine)
      started.controls[player].resize(setup_.input_bytes);
  }
}

void Match::kill(int machine) {
  std::vector<bool> cuts;
  const int everyone = machine_count() + setup_.spectators;
  cuts.reserve(static_cast<std::size_t>(everyone));
  for (int other = 0; other < everyone; ++other) cuts.push_back(std::exchange(network.path(machine, other).cut, true));
  (*this)[machine].session.reset();
  for (int other = 0; other < everyone; ++other)
    network.path(machine, other).cut = cuts[static_cast<std::size_t>(other)];
}

void Match::rejoin(int machine) {
  session(machine).rejoin();
  retire_game((*this)[machine]);
}

void Match::retire_game(Machine& machine) {
  former_games.push_back(std::exchange(machine.toy, {}));
  machine.toy.ballast_bytes = setup_.ballast_bytes;
}

Watcher& Match::add_spectator(const std::function<void(SpectatorConfig&)>& configure) {
  SpectatorConfig config{.match = {"toy", setup_.input_bytes},
                         .players = static_cast<int>(setup_.seating.size()),
                         .host = std::to_string(setup_.spectators_host),
                         .secret = "watchers"};
  config.network.transport = network.open(machine_count() + static_cast<int>(watchers_.size()));
  if (configure) configure(config);
  Watcher& watcher = watchers_.emplace_back();
  watcher.toy.ballast_bytes = setup_.ballast_bytes;
  watcher.session = SpectatorCore::create(config, std::make_shared<FakePeerCrypto>(random_.next())).value();
  return watcher;
}

void Match::run_for(Duration duration) {
  run_until([] { return false; }, duration);
}

bool Match::run_until(const std::function<bool()>& done, Duration patience) {
  for (const TimePoint end = network.now() + patience; network.now() < end;) {
    if (done()) return true;
    network.advance(1ms);
    for (Machine& machine : machines_) run_machine(machine);
    for (Watcher& watcher : watchers_) run_watcher(watcher);
  }
  return false;
}

bool Match::all_running() {
  return std::ranges::all_of(
      machines_, [](const Machine& each) { return !each.session || each.session->state() == State::running; });
}

void Match::run_machine(Machine& machine) {
  const TimePoint now = network.now();
  if (!machine.session || now < machine.paused_until) return;
  P2PSession& session = *machine.session;
  if (now < (machine.own_period ? machine.own_frame_at : session.next_frame_at())) return;
  const bool was_running = session.state() == State::running;
  ASSERT_TRUE(session.poll(now));
  if (was_running && session.state() != State::running) retire_game(machine);
  if (machine.own_period) {
    machine.own_frame_at = std::max(machine.own_frame_at, now - 1ms) + *machine.own_period;
    if (session.state() == State::running) run_frame(machine, session);
  }
  while (!machine.own_period && session.frame_due(now)) run_frame(machine, session);
  while (auto event = session.next_event()) machine.toy.events.push_back(*std::move(event));
}

void Match::run_frame(Machine& machine, P2PSession& session) {
  if (machine.before_frame) machine.before_frame();
  for (auto& [handle, input] : machine.controls) {
    if (machine.last_stalled != session.frame() && random_.chance(setup_.change)) {
      for (std::uint8_t& byte : input) byte = static_cast<std::uint8_t>(random_.next());
    }
    if (session.add_local_input(handle, input).value()) machine.inputs_taken[handle].push_back(input);
  }
  const auto requests = session.advance(network.now());
  if (!requests) {
    if (requests.error().kind != ErrorKind::prediction_limit) throw std::runtime_error(requests.error().message);
    note_stall(machine, session.frame());
    return;
  }
  machine.toy.carry_out(*requests);
  machine.toy.confirm(session.confirmed_frames());
  while (const auto effect = session.next_effect()) machine.on_effect(*effect);
}

void Match::run_watcher(Watcher& watcher) const {
  const TimePoint now = network.now();
  if (!watcher.session || now < watcher.paused_until || now < watcher.session->next_frame_at()) return;
  SpectatorSession& session = *watcher.session;
  ASSERT_TRUE(session.poll(now));
  while (session.frame_due(now)) {
    if (const auto requests = session.advance(now)) {
      watcher.toy.carry_out(*requests);
      watcher.toy.confirm(session.frame());
    } else {
      note_stall(watcher, session.frame());
    }
  }
  while (auto event = session.next_event()) watcher.toy.events.push_back(*std::move(event));
}

::testing::AssertionResult Match::agree(const std::vector<const Toy*>& games) {
  std::vector<FrameRecord> plain;
  for (std::uint64_t state = 0;; state = state_after(plain.back())) {
    const auto frame = static_cast<FrameNumber>(plain.size());
    const auto source = std::ranges::find_if(
        games, [&](const Toy* game) { return frame < game->confirmed_end && game->frames.contains(frame); });
    if (source == games.end()) break;
    plain.push_back((*source)->frames.at(frame));
    plain.back().state_before = state;
  }
  for (std::size_t i = 0; i < games.size(); ++i) {
    if (games[i]->confirmed_end == 0 || games[i]->confirmed_end > std::ssize(plain)) {
      return ::testing::AssertionFailure()
             << "game " << i << " has confirmed " << games[i]->confirmed_end << " frames, of " << plain.size();
    }
    for (const auto& [frame, record] : games[i]->frames) {
      if (frame >= games[i]->confirmed_end || record == plain[static_cast<std::size_t>(frame)]) continue;
      return ::testing::AssertionFailure() << "game " << i << " differs on frame " << frame << ", with absent "
                                           << record.absent << " for " << plain[static_cast<std::size_t>(frame)].absent;
    }
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult Match::agree() {
  std::vector<const Toy*> games;
  for (const Machine& machine : machines_) {
    if (machine.session) games.push_back(&machine.toy);
  }
  for (const Watcher& watcher : watchers_) {
    if (watcher.session) games.push_back(&watcher.toy);
  }
  for (const Toy* game : games) {
    if (game->count(EventKind::desync) != 0)
      return ::testing::AssertionFailure() << "a false alarm: " << game->event(EventKind::desync).detail;
  }
  return agree(games);
}

}  // namespace tickline::rollback::testing
