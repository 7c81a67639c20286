#include <tickline/rollback/game_session.hpp>

#include "rollback/errors.hpp"
#include "rollback/game_runner.hpp"
#include "rollback/local_controls.hpp"
#include "session/match_recorder.hpp"

// `record` is in src/p2p, with the files and the cryptography.

namespace tickline::detail {
namespace {

using rollback::ErrorKind;
using rollback::GameRunner;

void fill_in(rollback::MatchConfig& match, GameRunner& runner) {
  const Game& game = runner.inputs().game();
  match.game = game.type->name + " schema " + std::to_string(game.model->schema_hash()) + " seed " +
               std::to_string(runner.config().seed) + " format " + std::to_string(rollback::StateFormat::version) +
               " " + match.game;
  match.input_bytes = runner.inputs().size();
  match.frame_rate = runner.config().tick_rate;
}

rollback::RunnerConfig runner_config(const rollback::P2PConfig& config, const rollback::GameOptions& options) {
  rollback::RunnerConfig runner{.players = 0, .seed = options.seed, .tick_rate = options.tick_rate};
  for (const rollback::Player& player : config.players) {
    if (player.kind == rollback::PlayerKind::local && runner.players < rollback::max_players)
      runner.local_seats |= 1U << runner.players;
    if (player.kind != rollback::PlayerKind::spectator) ++runner.players;
  }
  return runner;
}

}  // namespace

AnyRollbackGame::AnyRollbackGame(std::unique_ptr<GameRunner> runner) : runner_(std::move(runner)) {}
AnyRollbackGame::AnyRollbackGame(AnyRollbackGame&&) noexcept = default;
AnyRollbackGame& AnyRollbackGame::operator=(AnyRollbackGame&&) noexcept = default;
AnyRollbackGame::~AnyRollbackGame() = default;

std::optional<std::uint64_t> AnyRollbackGame::checksum(rollback::FrameNumber frame) const {
  return runner_->confirmed_checksum(frame);
}

bool AnyRollbackGame::recording() const { return recorder_ && recorder_->status(); }

rollback::Result<> AnyRollbackGame::stop_recording() {
  const auto recorder = std::exchange(recorder_, nullptr);
  if (!recorder) return {};
  recorder->end_log();
  if (!recorder->status()) return rollback::failure(ErrorKind::file_failure, recorder->status().error().message);
  return {};
}

rollback::Result<> AnyRollbackGame::carry_out(std::span<const rollback::Request> requests,
                                              rollback::FrameNumber confirmed_frames) {
  for (const rollback::Request& request : requests) {
    if (recorder_) recorder_->note(request);
    if (auto done = runner_->carry_out({&request, 1}); !done) return done;
  }
  runner_->confirm(confirmed_frames);
  if (recorder_) recorder_->confirm(confirmed_frames);
  return {};
}

const void* AnyRollbackGame::game_object() const { return runner_->object(); }
CommandRecord AnyRollbackGame::read_message(const rollback::Effect& effect) {
  return runner_->read_message(effect.bytes);
}

struct AnyP2PGame::Locals {
  rollback::Result<rollback::LocalControls*> find(int handle) {
    const auto found = std::ranges::find(players, handle, &decltype(players)::value_type::first);
    if (found != players.end()) return &found->second;
    return rollback::failure(ErrorKind::bad_handle, "handle " + std::to_string(handle) + " is not a local player");
  }
  const std::uint32_t* quantize(const Layout& layout, const void* object) {
    lanes.resize(layout.size());
    layout.object_to_lanes(object, lanes.data());
    return lanes.data();
  }

  /// With their handles.
  std::vector<std::pair<int, rollback::LocalControls>> players;
  Lanes lanes;
};

AnyP2PGame::AnyP2PGame(std::unique_ptr<GameRunner> made, rollback::P2PSession session)
    : AnyRollbackGame(std::move(made)), session_(std::move(session)), locals_(std::make_unique<Locals>()) {
  for (int handle = 0; handle < runner().config().players; ++handle) {
    if ((runner().config().local_seats >> handle & 1) != 0)
      locals_->players.emplace_back(handle, rollback::LocalControls(runner().inputs()));
  }
}
AnyP2PGame::AnyP2PGame(AnyP2PGame&&) noexcept = default;
AnyP2PGame& AnyP2PGame::operator=(AnyP2PGame&&) noexcept = default;
AnyP2PGame::~AnyP2PGame() = default;

rollback::Result<AnyP2PGame> AnyP2PGame::start(const GameType& type, rollback::P2PConfig config,
                                               const rollback::GameOptions& options,
                                               const MakeP2PSession& make_session) {
  auto made = GameRunner::create(type, runner_config(config, options));
  if (!made) return std::unexpected(made.error());
  GameRunner& runner = **made;
  fill_in(config.match, runner);
  config.predictor = [format = runner.inputs(), own = std::move(config.predictor)](std::span<std::uint8_t> input,
                                                                                   int frames_later) {
    if (own) own(input, frames_later);
    format.make_guess(input);
  };
  if (!config.describe_difference) {
    config.describe_difference = [states = runner.states()](Bytes local, Bytes remote) mutable {
      return states.describe_difference(local, remote);
    };
  }
  auto session = make_session(std::move(config));
  if (!session) return std::unexpected(session.error());
  return AnyP2PGame(*std::move(made), *std::move(session));
}

rollback::Result<> AnyP2PGame::set_input_lanes(int handle, const std::uint32_t* lanes) {
  const auto controls = locals_->find(handle);
  if (!controls) return std::unexpected(controls.error());
  (*controls)->set(lanes);
  return {};
}

rollback::Result<> AnyP2PGame::set_input_object(int handle, const void* input) {
  return set_input_lanes(handle, locals_->quantize(runner().inputs().game().model->input(), input));
}

rollback::Result<> AnyP2PGame::send_object(int handle, std::size_t type, const void* command) {
  const auto controls = locals_->find(handle);
  if (!controls) return std::unexpected(controls.error());
  return (*controls)->add_command(type, locals_->quantize(runner().inputs().game().model->commands()[type], command));
}

rollback::Result<> AnyP2PGame::run_due_frames(rollback::Clock::time_point now) {
  // A failing socket must not stop the frames, or nobody would ever time out.
  rollback::Result<> polled = session_.poll(now);
  if (session_.state() != rollback::State::running) {
    for (auto& [handle, controls] : locals_->players) controls.restart_command();
  }
  while (session_.frame_due(now)) {
    if (auto ran = run_frame(now); !ran) return ran.error().kind == ErrorKind::prediction_limit ? polled : ran;
  }
  return polled;
}

rollback::Result<> AnyP2PGame::run_frame(rollback::Clock::time_point now) {
  for (auto& [handle, controls] : locals_->players) {
    const auto taken = session_.add_local_input(handle, controls.next_input());
    if (!taken) return std::unexpected(taken.error());
    if (*taken) controls.mark_taken();
  }
  auto requests = session_.advance(now);
  if (!requests) return std::unexpected(std::move(requests).error());
  auto done = carry_out(*requests, session_.confirmed_frames());
  // Without that state it can't play, so it asks for another.
  if (!done) session_.rejoin();
  return done;
}

AnySpectatorGame::AnySpectatorGame(std::unique_ptr<GameRunner> made, rollback::SpectatorSession session)
    : AnyRollbackGame(std::move(made)), session_(std::move(session)) {}

rollback::Result<AnySpectatorGame> AnySpectatorGame::start(const GameType& type, rollback::SpectatorConfig config,
                                                           const rollback::GameOptions& options,
                                                           const MakeSpectatorSession& make_session) {
  auto made =
      GameRunner::create(type, {.players = config.players, .seed = options.seed, .tick_rate = options.tick_rate});
  if (!made) return std::unexpected(made.error());
  fill_in(config.match, **made);
  auto session = make_session(std::move(config));
  if (!session) return std::unexpected(session.error());
  return AnySpectatorGame(*std::move(made), *std::move(session));
}

rollback::Result<> AnySpectatorGame::run_due_frames(rollback::Clock::time_point now) {
  rollback::Result<> polled = session_.poll(now);
  while (session_.frame_due(now)) {
    const auto requests = session_.advance(now);
    if (!requests && requests.error().kind == ErrorKind::prediction_limit) break;
    if (!requests) return std::unexpected(requests.error());
    if (auto done = carry_out(*requests, session_.frame()); !done) return done;
  }
  return polled;
}

}  // namespace tickline::detail
