#include "sim/simulated_peer.hpp"

#include "session/match_recorder.hpp"
#include "session/p2p_core.hpp"
#include "sim/fake_peer_crypto.hpp"

namespace tickline {

rollback::Result<std::unique_ptr<SimulatedPeer>> SimulatedPeer::create(const P2PRun& run, int player,
                                                                       PeerNetwork& network) {
  rollback::P2PConfig config{.secret = "simulated", .prediction_window = run.prediction_window};
  config.network.transport = network.open(player);
  for (int other = 0; std::cmp_less(other, run.players); ++other) {
    config.players.push_back(other == player ? rollback::Player::local(run.input_delay)
                                             : rollback::Player::remote(std::to_string(other)));
  }
  auto started = start(*run.game.type, std::move(config), {.seed = run.seed}, [&](rollback::P2PConfig filled) {
    const std::uint64_t seed = Random(run.seed).next() + static_cast<std::uint64_t>(player);
    return rollback::P2PCore::create(std::move(filled), std::make_shared<FakePeerCrypto>(seed));
  });
  if (!started) return std::unexpected(started.error());
  return std::make_unique<SimulatedPeer>(*std::move(started), run, player);
}

SimulatedPeer::SimulatedPeer(AnyP2PGame&& started, const P2PRun& run, int player)
    : AnyP2PGame(std::move(started)), player_(player), steering_(run.game.model->input(), run.inputs) {
  runner().set_start_tick(run.start_tick);
  runner().watch = [this](const rollback::StepRequest& step) { note_step(step); };
}

rollback::Result<> SimulatedPeer::update(TimePoint now) {
  if (now < session().next_frame_at()) return {};
  if (auto polled = session().poll(now); !polled) return polled;
  while (session().frame_due(now)) {
    const rollback::FrameNumber frame = session().frame();
    // Controls go by frame and not by time, so that the network has no say in the result.
    if (std::exchange(steered_frame_, frame) != frame) {
      const auto controls = steering_.controls(static_cast<std::size_t>(player_), frame, runner().config().tick_rate);
      if (auto set = set_input_lanes(player_, controls.data()); !set) return set;
    }
    if (stalled_frame_ == frame) longest_stall_ = std::max(longest_stall_, now - stalled_since_);
    auto ran = run_frame(now);
    if (ran) continue;
    if (ran.error().kind != rollback::ErrorKind::prediction_limit) return ran;
    if (std::exchange(stalled_frame_, frame) != frame) {
      ++stalled_frames_;
      stalled_since_ = now;
    }
    break;
  }
  while (session().next_effect()) continue;
  return {};
}

void SimulatedPeer::note_step(const rollback::StepRequest& step) {
  if (step.resimulating) ++resimulated_frames_;
  RanWith& kept = recent_[static_cast<std::size_t>(step.frame) % kept_frames];
  kept.statuses.clear();
  kept.bytes.clear();
  for (const rollback::PlayerInput& input : step.inputs) {
    kept.statuses.push_back(input.status);
    kept.bytes.insert(kept.bytes.end(), input.bytes.begin(), input.bytes.end());
  }
}

void SimulatedPeer::repeat(rollback::FrameNumber frame, rollback::GameRunner& plain,
                           rollback::MatchRecorder* recorder) {
  const RanWith& kept = recent_[static_cast<std::size_t>(frame) % kept_frames];
  const std::size_t size = runner().inputs().size();
  std::array<rollback::PlayerInput, rollback::max_players> inputs{};
  for (std::size_t player = 0; player < kept.statuses.size(); ++player)
    inputs[player] = {kept.statuses[player], Bytes(kept.bytes).subspan(player * size, size)};
  const rollback::StepRequest step(frame, std::span(inputs).first(kept.statuses.size()), false, nullptr);
  if (recorder != nullptr) recorder->note(step);
  plain.step(step);
  plain.confirm(frame + 1);
  if (recorder != nullptr) recorder->confirm(frame + 1);
}

}  // namespace tickline
