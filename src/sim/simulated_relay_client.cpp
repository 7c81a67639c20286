#include "sim/simulated_relay_client.hpp"

#include "sim/simulation.hpp"

namespace tickline {

Result<> WatchedGame::start(const LogHeader& header) {
  checksums_.clear();
  return game_.start(header);
}

void WatchedGame::step(const TickInputs& tick, const rollback::StepRequest* effects) {
  game_.step(tick, effects);
  checksums_.resize(static_cast<std::size_t>(tick.number));
  checksums_.push_back(rollback::quick_checksum(game_.save()));
}

SimulatedRelayClient::SimulatedRelayClient(Simulation& simulation, SimulatedProgramSetup program, TimePoint first_frame,
                                           const Game& game, const RelaySetup& setup)
    : SimulatedProgram(simulation, std::move(program), first_frame),
      game_(game, setup.capacity),
      core_(setup, *this, signer(), simulation.crypto(), game_) {}

void RelayAudit::check(SimulatedRelayClient& client, const std::vector<std::uint64_t>& plain) {
  const std::vector<std::uint64_t>& own = client.checksums();
  for (std::size_t tick = 0; tick < own.size() && std::cmp_less_equal(tick, client.core().confirmed_tick()); ++tick) {
    if (own[tick] == 0) continue;
    ++compared;
    if ((tick >= plain.size() || own[tick] != plain[tick]) && mismatches++ == 0)
      first_mismatch = "seat " + std::to_string(index_of(client.core().seat())) + " at tick " + std::to_string(tick);
  }
}

Result<std::vector<std::uint64_t>> run_plainly(const Game& game, Bytes log) {
  LogInMemory source(log);
  const auto header = read_header(source);
  if (!header) return std::unexpected(header.error());
  WatchedGame watched(game, header->capacity);
  if (const auto started = watched.start(*header); !started) return std::unexpected(started.error());
  LogCursor cursor(source);
  TickInputs inputs;
  while (true) {
    const auto record = cursor.next();
    if (!record) return std::unexpected(record.error());
    if (std::holds_alternative<std::monostate>(*record)) return watched.checksums();
    if (!std::holds_alternative<NextTick>(*record)) continue;
    inputs.assign(cursor.reader().roster(), header->repeat_mask.size());
    watched.step(inputs, nullptr);
  }
}

}  // namespace tickline
