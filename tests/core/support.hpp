#pragma once

#include <gtest/gtest.h>

#include "core/probe.hpp"
#include "sim/simulation.hpp"

namespace tickline::testing {

template <class T>
const Game& game_of() {
  static const Game game = Game::from(detail::game_type<T>()).value();
  return game;
}

/// A simulated player of Probe, and all it has seen.
class Tester {
 public:
  explicit Tester(SimulatedClient& client);
  Tester(const Tester&) = delete;
  Tester& operator=(const Tester&) = delete;

  SimulatedClient& client() const { return *client_; }
  ClientCore& core() const { return client_->core(); }
  Status status() const { return core().link().status(); }
  Seat seat() const { return core().welcome().seat; }
  const std::string& room() const { return core().welcome().room; }
  Error error() const { return core().link().error().value_or(Error{}); }
  Result<> send(int number, TimePoint now) const;
  /// As last drawn.
  const Probe& world() const { return *static_cast<const Probe*>(world_.object()); }
  const Walker& walker_of(const Tester& other) const;

  /// A press is cleared once it is read.
  Probe::Input input;
  std::function<void()> on_frame;
  std::vector<int> numbers;
  int bulk_received = 0;
  std::vector<Status> statuses;

 private:
  void read_events();

  SimulatedClient* client_;
  Instance world_;
};

/// A server with the world `probe`.
class ProbeServer : public Simulation {
 public:
  explicit ProbeServer(NodeConfig config = {}, std::uint64_t seed = 1);
  /// Fails the test if any client ever decoded something else than the server had.
  ~ProbeServer() override;

  Tester& add(SimulatedClientSetup setup = {});
  /// Adds a player, and runs until it has had time to settle.
  Tester& join(SimulatedClientSetup setup = {});

  Room& room_of(const Tester& tester);
  Probe& game(const Tester& tester) { return *static_cast<Probe*>(room_of(tester).game_object()); }
  Entity<Walker>& walker(const Tester& tester);

 private:
  std::deque<Tester> testers_;
};

inline SimulatedClientSetup asking(JoinRequest request) { return {.core = {.request = std::move(request)}}; }

}  // namespace tickline::testing
