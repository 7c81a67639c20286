#pragma once

#include <deque>
#include <map>

#include "node/node.hpp"
#include "replication/client_core.hpp"
#include "sim/fake_crypto.hpp"
#include "sim/pipe.hpp"

namespace tickline {

class Simulation;

struct SimulatedClientSetup {
  ClientSetup core;
  PathConditions path;
  /// Clients with the same number have the same key. 0 gives a key of its own.
  std::uint64_t key = 0;
  /// Empty is exempt from per-address limits.
  std::string address;
  Duration frame_time = Duration(1s) / 60;
};

/// A real client core in a simulated program. Tests set its public fields while it runs.
class SimulatedClient : private ClientTransport {
 public:
  SimulatedClient(Simulation& simulation, SimulatedClientSetup setup, TimePoint first_frame);

  ClientCore& core() { return core_; }
  const ClientCore& core() const { return core_; }
  void set_path(const PathConditions& path);
  /// Ends the connection as a network fault would. The server hears of it after `server_notices_after`.
  void break_connection(Duration server_notices_after = {});

  /// At the start of each frame, to set the controls, and at its end, with the view.
  std::function<void()> before_frame;
  std::function<void(std::span<const double>)> after_frame;
  /// Sees each packet that the server sends it, whether or not it arrives.
  std::function<void(Bytes)> watch_downlink;
  /// May change each packet that it sends, as a cheat would.
  std::function<void(Buffer&)> tamper_with_uplink;
  /// Without frames the core is updated as packets come, like a hidden browser tab.
  bool frames_run = true;
  /// Nothing arrives, either way.
  bool cut = false;
  /// It sends, and reads nothing.
  bool deaf = false;
  /// Payload that the server has sent it, whether or not it arrived.
  std::uint64_t bytes_sent_to = 0;

 private:
  friend class Simulation;

  void open(ConnectionId connection) override;
  void send(ConnectionId connection, Lane lane, Bytes packet) override;
  void close(ConnectionId connection) override;
  void run_frame(TimePoint now);

  Simulation* simulation_;
  SimulatedClientSetup setup_;
  FakeSigner signer_;
  ClientCore core_;
  TimePoint next_frame_;
  /// The simulation's id for the current connection.
  ConnectionId wire_ = ConnectionId::none;
};

struct SnapshotAudit {
  std::uint64_t compared = 0;
  std::uint64_t mismatches = 0;
  std::string first_mismatch;
};

/// A real node and real clients on a seeded network, in virtual time that moves in steps of a millisecond.
/// Every snapshot that a client decodes is checked against the server's state for its tick.
class Simulation : private Transport {
 public:
  Simulation(NodeConfig config, std::uint64_t seed);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  SimulatedClient& add_client(SimulatedClientSetup setup);

  void step();
  void run_for(Duration duration);
  TimePoint now() const { return now_; }

  /// The server does nothing for this long, as if it were busy or stopped by a signal.
  void stall_server(Duration duration) { stalled_until_ = now_ + duration; }
  /// Loses all state and resets all connections.
  void kill_server();
  void start_server();
  /// While the server runs.
  Node& node() { return *node_; }

  const SnapshotAudit& audit() const { return audit_; }

 private:
  friend class SimulatedClient;

  struct Wire {
    SimulatedClient* client;
    /// What the client calls this connection.
    ConnectionId client_id;
    Pipe up;
    Pipe down;
    bool server_closed = false;
    bool client_closed = false;
  };
  struct PastFrames {
    std::shared_ptr<const Model> model;
    TickNumber newest = 0;
    std::deque<Frame> frames;
  };

  void send(ConnectionId connection, Lane lane, Bytes packet) override;
  void flush(ConnectionId /*connection*/) override {}
  std::size_t queued_bytes(ConnectionId connection, Lane lane) const override;
  void close(ConnectionId connection, std::string_view reason) override;

  ConnectionId connect(SimulatedClient& client, ConnectionId client_id);
  Wire* find(ConnectionId connection);
  void run_server();
  void deliver_to_server(ConnectionId id, Wire& wire);
  void deliver_to_client(Wire& wire);
  void remember_frames();
  void check(const ClientCore& client, const Replica& replica);

  NodeConfig config_;
  Random random_;
  FakeCrypto crypto_;
  TimePoint now_;
  TimePoint stalled_until_;
  std::unique_ptr<Node> node_;
  std::deque<SimulatedClient> clients_;
  std::map<ConnectionId, Wire> wires_;
  std::uint64_t wire_count_ = 0;
  std::map<std::string, PastFrames> past_;
  SnapshotAudit audit_;
};

}  // namespace tickline
