#pragma once

#include <gmock/gmock.h>

#include "log/verify.hpp"
#include "relay_client/schema_setup.hpp"
#include "rollback/games.hpp"
#include "sim/simulated_relay_client.hpp"
#include "sim/simulation.hpp"

namespace tickline::testing {

using rollback::testing::Tally;

RelaySetup tally_setup();

/// A simulated player of Tally on a relay, and all it has been told.
class Guest {
 public:
  explicit Guest(SimulatedRelayClient& client);
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;

  SimulatedRelayClient& client() const { return *client_; }
  RelayCore& core() const { return client_->core(); }
  Status status() const { return core().link().status(); }
  Error error() const { return core().link().error().value_or(Error{}); }
  /// As predicted.
  const Tally& world() const { return *static_cast<const Tally*>(client_->game().object()); }
  const Tally::Counts& counts_of(const Guest& other) const { return world().seats.at(index_of(other.core().seat())); }
  /// Numbers them from 0.
  void send_note(TimePoint now);
  int count(RelayEventKind kind) const;

  /// A press is cleared once it is read.
  Tally::Input input;
  std::function<void()> on_frame;
  int notes_sent = 0;
  std::vector<RelayEvent> events;
  /// The numbers of the notes that came back, by `EffectStatus`.
  std::array<std::vector<int>, 3> echoes;

 private:
  SimulatedRelayClient* client_;
};

/// A relay on a simulated disk.
class RelayServer {
 public:
  explicit RelayServer(const Limits& limits = {}, std::uint64_t seed = 1);

  Guest& add(SimulatedProgramSetup program = {}, RelaySetup setup = tally_setup());
  /// Adds a guest, and runs until it has had time to settle.
  Guest& join(SimulatedProgramSetup program = {}, RelaySetup setup = tally_setup());
  void run_for(Duration duration) { sim.run_for(duration); }
  void restart(Duration down_for = 300ms, bool power_loss = false);
  /// Stops the server, adds to its one log with its key, and starts it again.
  void add_to_log_behind_its_back(const std::function<void(LogWriter&)>& add);

  relay::Session& session_of(const Guest& guest);
  Buffer& log_of(const Guest& guest) { return disk.files.at(guest.core().log_id()).bytes; }
  LogVerdict verify(const std::string& id);
  /// Each confirmed tick of each of them equals a plain run of its log, and there are some.
  void expect_agreement(std::initializer_list<const Guest*> some = {});

  std::vector<std::string> lines;
  SimulatedDisk disk;
  Simulation sim;
  std::deque<Guest> guests;
};

}  // namespace tickline::testing
