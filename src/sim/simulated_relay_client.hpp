#pragma once

#include "playback/schema_game.hpp"
#include "relay_client/relay_core.hpp"
#include "sim/simulated_program.hpp"

namespace tickline {

/// A schema game that notes the checksum of each tick that it runs. A rollback overwrites them.
class WatchedGame final : public LoggedGame {
 public:
  WatchedGame(const Game& game, int capacity) : game_(game, capacity) {}

  Result<> start(const LogHeader& header) override;
  void step(const TickInputs& tick, const rollback::StepRequest* effects) override;
  Bytes save() override { return game_.save(); }
  bool load(Bytes state) override { return game_.load(state); }
  void listen_as(Seat seat) override { game_.listen_as(seat); }

  SchemaGame& game() { return game_; }
  /// By tick, since the last start. 0 for one that did not run here.
  const std::vector<std::uint64_t>& checksums() const { return checksums_; }

 private:
  SchemaGame game_;
  std::vector<std::uint64_t> checksums_;
};

/// A real client of a relay.
class SimulatedRelayClient final : public SimulatedProgram {
 public:
  SimulatedRelayClient(Simulation& simulation, SimulatedProgramSetup program, TimePoint first_frame, const Game& game,
                       const RelaySetup& setup);

  RelayCore& core() { return core_; }
  ClientLink& link() override { return core_.link(); }
  SchemaGame& game() { return game_.game(); }
  const std::vector<std::uint64_t>& checksums() const { return game_.checksums(); }

 private:
  void update(TimePoint now) override { core_.update(now); }
  void draw(TimePoint /*now*/) override {}

  WatchedGame game_;
  RelayCore core_;
};

struct RelayAudit {
  /// Holds each confirmed tick that the client ran against `plain`.
  void check(SimulatedRelayClient& client, const std::vector<std::uint64_t>& plain);

  std::uint64_t compared = 0;
  std::uint64_t mismatches = 0;
  std::string first_mismatch;
};

/// The checksums by tick of a run of the log with no network and no rollback.
Result<std::vector<std::uint64_t>> run_plainly(const Game& game, Bytes log);

}  // namespace tickline
