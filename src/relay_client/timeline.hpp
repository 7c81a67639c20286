#pragma once

#include "relay_client/own_inputs.hpp"
#include "rollback/engine.hpp"

namespace tickline::relay {

/// The ticks around the present: those from the log, and guesses at the rest. The engine's frames are their numbers.
///
/// Joins and commands fit no fixed size, so the engine gets one player, whose input is a number that changes whenever
/// anything in the tick does.
class Timeline final : public rollback::InputSource {
 public:
  using Revision = std::uint64_t;

  /// It holds that many ticks in a row.
  Timeline(Buffer repeat_mask, std::size_t length) : mask_(std::move(repeat_mask)), slots_(length) {}

  /// The next tick to be confirmed is the one after this.
  void start_after(TickNumber tick) { confirmed_end_ = tick + 1; }
  void confirm(const Roster& log);
  /// Guesses the ticks after the log's last and before `end`.
  void predict(const Roster& log, TickNumber end, const OwnInputs& own);
  const TickInputs& at(TickNumber tick) const { return slots_[slot_of(tick)].inputs; }

  TickNumber confirmed_end() const override { return confirmed_end_; }
  rollback::InputStatus read(int player, TickNumber tick, std::span<std::uint8_t> input) const override;

 private:
  struct Slot {
    TickInputs inputs;
    Revision revision = 0;
  };

  std::size_t slot_of(TickNumber tick) const { return static_cast<std::size_t>(tick) % slots_.size(); }
  void keep_draft();

  Buffer mask_;
  std::vector<Slot> slots_;
  TickNumber confirmed_end_ = 0;
  Revision revision_ = 0;
  TickInputs steady_;
  TickInputs draft_;
};

}  // namespace tickline::relay
