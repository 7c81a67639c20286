#pragma once

#include "core/support.hpp"
#include "core/tally.hpp"

namespace tickline::testing {

/// A simulated player of Tally, who walks about and checks its receipts.
class Customer {
 public:
  Customer(SimulatedClient& client, std::uint64_t seed);
  Customer(const Customer&) = delete;
  Customer& operator=(const Customer&) = delete;

  SimulatedClient& client() const { return *client_; }
  ClientCore& core() const { return client_->core(); }
  Status status() const { return core().link().status(); }
  Seat seat() const { return core().welcome().seat; }
  const std::string& room() const { return core().welcome().room; }
  Error error() const { return core().link().error().value_or(Error{}); }
  /// The next in its numbering, unless too many are waiting.
  void order(TimePoint now, int receipts = 1);
  void send_refused_order(TimePoint now) const;

  bool aims = true;
  int orders = 0;
  int last_receipt = 0;
  int broken_receipts = 0;
  /// For each welcome, whether it resumed the session.
  std::vector<bool> resumed;

 private:
  void read_events();

  SimulatedClient* client_;
  Random random_;
  int move_ = 0;
};

/// What running a log again came to.
struct Rerun {
  int checksums = 0;
  int mismatches = 0;
  int checkpoints = 0;
  std::size_t largest_checkpoint = 0;
  TickNumber last_tick = 0;
  Frame last_frame;
  std::optional<EndReason> end;
};

/// It moves to a new `RoomGame` through `save` and `load` now and then.
Rerun rerun(Bytes log);

struct TallyStorage {
  SimulatedDisk disk;
  /// For the operator.
  std::vector<std::string> lines;
};

/// A server with a disk and the world `tally`.
class TallyServer : public TallyStorage, public Simulation {
 public:
  explicit TallyServer(NodeConfig config = {}, std::uint64_t seed = 1);
  /// Fails the test if a client decoded something else than the server had, or a durable tick was lost.
  ~TallyServer() override;

  /// Adds a player, and runs for `settling`.
  Customer& join(SimulatedClientSetup setup = {}, Duration settling = 700ms);
  /// These two run until the clients are back.
  void crash();
  void lose_power();

  Room& room_of(const Customer& customer);
  Tally& game(const Customer& customer) { return *static_cast<Tally*>(room_of(customer).game_object()); }
  const Account& account(const Customer& customer);
  SimulatedDisk::File& log_of(const Customer& customer) { return disk.files.at(room_of(customer).log_id()); }
  std::ptrdiff_t lines_with(std::string_view text) const;

 private:
  std::deque<Customer> customers_;
};

}  // namespace tickline::testing
