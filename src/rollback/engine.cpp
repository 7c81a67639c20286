#include "rollback/engine.hpp"

#include <algorithm>
#include <bit>

#include "base/checksum.hpp"
#include "rollback/errors.hpp"

namespace tickline::rollback {

std::uint64_t SavedState::checksum() const {
  if (given_checksum) return *given_checksum;
  Checksum sum;
  sum.add(bytes);
  return sum.value();
}

void SaveRequest::store(Bytes state, std::optional<std::uint64_t> checksum) const {
  slot_->bytes.assign(state.begin(), state.end());
  slot_->given_checksum = checksum;
  slot_->stored = true;
}

Engine::Engine(const EngineConfig& config)
    : config_(config),
      kept_frames_(std::bit_ceil(static_cast<unsigned>(config.window + config.save_interval + config.max_steps))),
      statuses_(kept_frames_ * static_cast<std::size_t>(config.players)),
      bytes_(statuses_.size() * config.input_bytes),
      fresh_(config.input_bytes),
      saves_(config.save_interval == 0
                 ? 0
                 : static_cast<std::size_t>((config.window + config.max_steps) / config.save_interval + 3)) {
  step_inputs_.reserve(statuses_.size());
  requests_.reserve(2 * kept_frames_ + 1);
}

void Engine::start_from(FrameNumber frame, Bytes state) {
  effects_.settle_before(settled_end_);
  effects_.cancel_open();
  frame_ = settled_end_ = first_frame_ = next_final_ = frame;
  starting_state_.assign(state.begin(), state.end());
  must_load_ = true;
  requests_.clear();
}

std::size_t Engine::first_input_of(FrameNumber frame) const {
  return (static_cast<std::size_t>(frame) & (kept_frames_ - 1)) * static_cast<std::size_t>(config_.players);
}

std::pair<FrameNumber, int> Engine::find_misprediction(const InputSource& source) {
  const FrameNumber end = std::min(frame_, std::exchange(forced_, never));
  for (FrameNumber frame = settled_end_; frame < end; ++frame) {
    for (int player = 0; player < config_.players; ++player) {
      const std::size_t index = first_input_of(frame) + static_cast<std::size_t>(player);
      if (statuses_[index] == InputStatus::confirmed) continue;
      const InputStatus status = source.read(player, frame, fresh_);
      const bool was_absent = statuses_[index] == InputStatus::disconnected;
      if (was_absent != (status == InputStatus::disconnected) || !std::ranges::equal(fresh_, input_bytes(index)))
        return {frame, player};
      statuses_[index] = status;
    }
  }
  return {end, -1};
}

std::span<const Request> Engine::advance(const InputSource& source, int steps) {
  requests_.clear();
  step_inputs_.clear();
  rollback_.reset();
  if (std::exchange(must_load_, false)) requests_.emplace_back(LoadRequest{frame_, starting_state_});

  const auto [first_wrong, culprit] = find_misprediction(source);
  FrameNumber from = frame_;
  if (first_wrong < frame_) {
    from = first_wrong - first_wrong % config_.save_interval;
    rollback_ = {culprit, static_cast<int>(frame_ - from)};
    requests_.emplace_back(LoadRequest{from, saves_[slot_of(from)].bytes});
    effects_.doubt_from(first_wrong);
  }
  for (FrameNumber frame = from; frame < frame_ + steps; ++frame) {
    const bool just_loaded = rollback_ && frame == from;
    if (!saves_.empty() && frame % config_.save_interval == 0 && !just_loaded) request_save(frame);
    // Frames before the first wrong one only repeat what they did.
    request_step(source, frame, frame >= first_wrong);
  }
  frame_ += steps;
  settled_end_ = std::clamp(source.confirmed_end(), settled_end_, frame_);
  return requests_;
}

void Engine::request_save(FrameNumber frame) {
  SavedState& slot = saves_[slot_of(frame)];
  slot.frame = frame;
  slot.stored = false;
  requests_.emplace_back(SaveRequest(frame, slot));
}

void Engine::request_step(const InputSource& source, FrameNumber frame, bool with_effects) {
  const std::size_t first = step_inputs_.size();
  for (int player = 0; player < config_.players; ++player) {
    const std::size_t index = first_input_of(frame) + static_cast<std::size_t>(player);
    statuses_[index] = source.read(player, frame, input_bytes(index));
    step_inputs_.push_back({statuses_[index], input_bytes(index)});
  }
  requests_.emplace_back(
      StepRequest(frame, std::span(step_inputs_).subspan(first), frame < frame_, with_effects ? &effects_ : nullptr));
}

Result<> Engine::finish_requests() {
  for (const Request& request : requests_) {
    const auto* save = std::get_if<SaveRequest>(&request);
    if (save == nullptr || saves_[slot_of(save->frame)].stored) continue;
    return invalid("the request to save frame " + std::to_string(save->frame) +
                   " was not carried out; call its store() before the next advance");
  }
  effects_.settle_before(settled_end_);
  return {};
}

const SavedState* Engine::poll_final() {
  if (saves_.empty() || next_final_ > settled_end_ || next_final_ >= frame_) return nullptr;
  next_final_ += config_.save_interval;
  return newest_final();
}

const SavedState* Engine::newest_final() const {
  return next_final_ == first_frame_ ? nullptr : saved(next_final_ - config_.save_interval);
}

const SavedState* Engine::saved(FrameNumber frame) const {
  if (saves_.empty() || frame < first_frame_) return nullptr;
  const SavedState& slot = saves_[slot_of(frame)];
  return slot.frame == frame && slot.stored ? &slot : nullptr;
}

std::optional<Effect> Engine::poll_effect() {
  effects_.settle_before(settled_end_);
  return effects_.poll();
}

}  // namespace tickline::rollback
