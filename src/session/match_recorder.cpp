#include "session/match_recorder.hpp"

namespace tickline::rollback {
namespace {

/// Even with sparse saving, no rollback goes back past a confirmed frame that is a multiple of this.
constexpr FrameNumber safe_start_interval = 8;

}  // namespace

MatchRecorder::MatchRecorder(GameRunner& runner, OpenLog open) : runner_(&runner), open_(std::move(open)) {}

void MatchRecorder::note(const Request& request) {
  if (std::holds_alternative<LoadRequest>(request)) just_loaded_ = true;
  if (const auto* step = std::get_if<StepRequest>(&request)) note_step(*step);
}

void MatchRecorder::note_step(const StepRequest& request) {
  fresh_.frame = request.frame;
  fresh_.checksum_before = runner_->checksum();
  fresh_.present = 0;
  fresh_.inputs.clear();
  for (std::size_t seat = 0; seat < request.inputs.size(); ++seat) {
    const PlayerInput& input = request.inputs[seat];
    if (input.status != InputStatus::disconnected) fresh_.present |= 1U << seat;
    fresh_.inputs.insert(fresh_.inputs.end(), input.bytes.begin(), input.bytes.end());
  }

  Step& earlier = kept(request.frame);
  const bool was_here = earlier.frame == fresh_.frame && earlier.checksum_before == fresh_.checksum_before;
  const bool jumped = std::exchange(just_loaded_, false) && !was_here;
  const bool rewrites_log = log_ && request.frame < next_ && earlier != fresh_;
  if (jumped || rewrites_log) end_log();
  const bool could_start = next_ ? request.frame <= *next_ : request.frame % safe_start_interval == 0;
  if (jumped || rewrites_log || (!log_ && could_start)) {
    next_ = request.frame;
    first_state_.assign(runner_->state().begin(), runner_->state().end());
  }
  std::swap(earlier, fresh_);
}

void MatchRecorder::confirm(FrameNumber end) {
  for (; next_ && *next_ < end && status_; ++*next_) {
    if (!log_) open_log();
    if (log_) log_step(kept(*next_));
  }
}

void MatchRecorder::open_log() {
  const Game& game = runner_->inputs().game();
  const FrameNumber first = next_.value_or(0);
  auto opened = open_({.model = NetcodeModel::p2p,
                       .game = game.type->name.substr(0, max_log_name_bytes),
                       .game_version = game.type->version,
                       .schema_hash = game.model->schema_hash(),
                       .seed = runner_->config().seed,
                       .tick_rate = runner_->config().tick_rate,
                       .capacity = runner_->config().players,
                       .repeat_mask = runner_->inputs().kept_in_a_guess(),
                       .first_tick = runner_->start_tick() + first + 1});
  if (!opened) {
    status_ = std::unexpected(opened.error());
    return;
  }
  log_.emplace(*std::move(opened));
  if (first != 0) log_->add_checkpoint(first_state_);
  flush();
}

void MatchRecorder::log_step(const Step& step) {
  if (!log_) return;
  const std::size_t size = runner_->inputs().size();
  std::array<Bytes, max_players> controls{};
  events_.clear();
  for (std::size_t index = 0; std::cmp_less(index, runner_->config().players); ++index) {
    const auto seat = static_cast<Seat>(index);
    const bool present = (step.present >> index & 1) != 0;
    controls[index] = Bytes(step.inputs).subspan(index * size, size);
    // The key is the one that the game sees.
    if (present != log_->roster().has(seat))
      events_.push_back({seat, present ? SeatChange::join : SeatChange::leave, {static_cast<std::uint8_t>(index + 1)}});
  }
  log_->add_tick({.events = events_, .controls = controls});

  const TickNumber tick = log_->roster().tick();
  last_checksum_ = runner_->confirmed_checksum(step.frame + 1).transform([tick](std::uint64_t value) {
    return StateChecksum{tick, value};
  });
  if (tick % runner_->config().tick_rate != 0) return;
  if (const auto checksum = std::exchange(last_checksum_, std::nullopt)) log_->add(*checksum);
  flush();
}

void MatchRecorder::flush() {
  if (!log_) return;
  if (const auto written = log_->flush(); !written) {
    status_ = std::unexpected(written.error());
    log_.reset();
  }
}

void MatchRecorder::end_log() {
  next_.reset();
  if (!log_) return;
  if (const auto checksum = std::exchange(last_checksum_, std::nullopt)) log_->add(*checksum);
  log_->end(EndReason::closed);
  flush();
  log_.reset();
}

}  // namespace tickline::rollback
