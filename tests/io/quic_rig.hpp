#pragma once

#include <gmock/gmock.h>

#include <list>

#include "io/quic/quic_client.hpp"
#include "io/quic/quic_server.hpp"
#include "io/raw_quic_client.hpp"
#include "io/udp_relay.hpp"

namespace tickline::io::testing {

inline TimePoint now() { return std::chrono::steady_clock::now(); }

/// Bytes that differ by place and by seed.
std::string patterned(std::size_t size, std::size_t seed = 0);

struct TestClient {
  void send(Lane lane, std::string_view text) { client->send(lane, as_bytes(text)); }

  bool opened = false;
  std::vector<std::string> packets;
  std::optional<std::string> close_reason;
  std::optional<QuicClient> client;
};

/// A server and its clients on one thread. It is the server's listener, and keeps what it hears.
class QuicRig : public TransportListener {
 public:
  /// Without an endpoint or credentials in the config, it listens on 127.0.0.1 with a self-signed certificate.
  explicit QuicRig(QuicServerConfig config = {}, ConnectionLimitsConfig limits_config = {});

  /// Starts connecting: through the relay if there is one, and by pin unless told otherwise.
  TestClient& add_client(const std::string& host = "127.0.0.1", std::shared_ptr<const Trust> trust = nullptr);
  /// Waits until the server has it too, as `last()`. Throws if that fails.
  TestClient& connect(const std::string& host = "127.0.0.1");
  /// It has not sent anything yet.
  RawClient& add_raw_client(std::string_view protocol = quic::native_protocol);
  /// A native one with its lane open, as `last()`.
  RawClient& connect_raw();
  ConnectionId last() const { return opened.back(); }
  UdpRelay& add_relay() { return relay.emplace(server->port()); }

  /// Sends and flushes, to `last()`.
  void send(Lane lane, std::string_view text) const;
  /// From here on, each step is a millisecond for the server, the relay and raw clients, however long it takes.
  void use_virtual_time() { virtual_time_ = now(); }
  TimePoint time() const { return virtual_time_.value_or(now()); }
  void step();
  /// False if it takes so long that it will never happen.
  bool run_until(const std::function<bool()>& done);
  void run_for(Duration duration);

  void handle_open(ConnectionId connection, const PeerInfo& peer, TimePoint arrived) override;
  void handle_packet(ConnectionId connection, Bytes packet, TimePoint arrived) override;
  void handle_close(ConnectionId connection, TimePoint arrived) override;

  std::shared_ptr<const ServerCredentials> credentials;
  ConnectionLimits limits;
  ConnectionIds ids;
  std::unique_ptr<QuicServer> server;
  std::optional<UdpRelay> relay;
  ClientLoop loop;
  std::list<TestClient> clients;
  std::list<RawClient> raw_clients;

  std::vector<ConnectionId> opened;
  std::vector<ConnectionId> closed;
  std::vector<PeerInfo> peers;
  std::vector<std::string> packets;
  TimePoint last_arrival;

 private:
  std::optional<TimePoint> virtual_time_;
};

}  // namespace tickline::io::testing
