#include "rollback/toy.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <ranges>
#include <tickline/random.hpp>

#include "base/checksum.hpp"

namespace tickline::rollback::testing {

std::uint64_t state_after(const FrameRecord& frame) {
  Checksum sum;
  sum.add(frame.inputs);
  return Random(frame.state_before * 3 + sum.value() + frame.absent).next();
}

void Toy::carry_out(std::span<const Request> requests) {
  for (const Request& request : requests) {
    if (const auto* saving = std::get_if<SaveRequest>(&request)) save(*saving);
    if (const auto* loading = std::get_if<LoadRequest>(&request)) load(*loading);
    if (const auto* stepping = std::get_if<StepRequest>(&request)) step(*stepping);
  }
}

void Toy::save(const SaveRequest& request) {
  ASSERT_EQ(request.frame, next_frame);
  ++saves;
  if (keeps_own_states) {
    own_states_[request.frame] = state;
    request.store({}, state);
    return;
  }
  bytes_.resize(sizeof state + ballast_bytes, 7);
  std::memcpy(bytes_.data(), &state, sizeof state);
  request.store(bytes_, ballast_bytes == 0 ? std::nullopt : std::optional(state));
}

void Toy::load(const LoadRequest& request) {
  next_frame = request.frame;
  ++loads;
  if (keeps_own_states) {
    state = own_states_.at(request.frame);
    return;
  }
  ASSERT_EQ(request.state.size(), sizeof state + ballast_bytes);
  std::memcpy(&state, request.state.data(), sizeof state);
}

void Toy::step(const StepRequest& request) {
  ASSERT_EQ(request.frame, next_frame);
  FrameRecord record{.state_before = state};
  for (std::size_t player = 0; player < request.inputs.size(); ++player) {
    const PlayerInput& input = request.inputs[player];
    record.inputs.insert(record.inputs.end(), input.bytes.begin(), input.bytes.end());
    if (input.status == InputStatus::disconnected) record.absent |= 1U << player;
    if (input.status == InputStatus::predicted) ++predicted_inputs;
  }
  if (request.resimulating) ++repeated_steps;
  if (request.resimulating && request.frame < confirmed_end) {
    EXPECT_TRUE(record == frames[request.frame]) << "confirmed frame " << request.frame << " changed";
  }
  state = state_after(record);
  frames[next_frame++] = std::move(record);
  if (on_step) on_step(request, state);
}

int Toy::count(EventKind kind) const { return static_cast<int>(std::ranges::count(events, kind, &Event::kind)); }

Event Toy::event(EventKind kind) const {
  for (const Event& each : std::views::reverse(events)) {
    if (each.kind == kind) return each;
  }
  ADD_FAILURE() << "there was no event of kind " << static_cast<int>(kind);
  return {};
}

}  // namespace tickline::rollback::testing
