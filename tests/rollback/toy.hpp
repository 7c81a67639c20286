#pragma once

#include <functional>
#include <map>
#include <tickline/rollback/network.hpp>
#include <vector>

#include "base/bytes.hpp"

namespace tickline::rollback::testing {

/// What one frame ran with, and on what.
struct FrameRecord {
  std::uint64_t state_before = 0;
  /// A bit for each player who was disconnected.
  std::uint32_t absent = 0;
  Buffer inputs;

  bool operator==(const FrameRecord&) const = default;
};

/// The state after a frame: a hash of all that came before, so that no wrong input is ever forgotten.
std::uint64_t state_after(const FrameRecord& frame);

/// An engine with a state of its own, which writes down what a session has it do.
class Toy {
 public:
  void carry_out(std::span<const Request> requests);
  /// Frames before this one are final, and must not run again.
  void confirm(FrameNumber end) { confirmed_end = end; }
  int count(EventKind kind) const;
  /// The last of that kind.
  Event event(EventKind kind) const;

  /// Added to each saved state.
  std::size_t ballast_bytes = 0;
  /// It stores empty states, and remembers them itself.
  bool keeps_own_states = false;
  /// May change the state.
  std::function<void(const StepRequest&, std::uint64_t& state)> on_step;

  std::uint64_t state = 0;
  FrameNumber next_frame = 0;
  FrameNumber confirmed_end = 0;
  /// As last run.
  std::map<FrameNumber, FrameRecord> frames;
  std::vector<Event> events;
  int saves = 0;
  int loads = 0;
  int repeated_steps = 0;
  int predicted_inputs = 0;

 private:
  void save(const SaveRequest& request);
  void load(const LoadRequest& request);
  void step(const StepRequest& request);

  Buffer bytes_;
  std::map<FrameNumber, std::uint64_t> own_states_;
};

}  // namespace tickline::rollback::testing
