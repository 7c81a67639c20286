#include "io/quic_rig.hpp"

#include <stdexcept>
#include <thread>

namespace tickline::io::testing {

std::string patterned(std::size_t size, std::size_t seed) {
  std::string text(size, ' ');
  for (std::size_t i = 0; i < size; ++i) text[i] = static_cast<char>('a' + (i + i / 251 + seed) % 26);
  return text;
}

QuicRig::QuicRig(QuicServerConfig config, ConnectionLimitsConfig limits_config)
    : credentials(config.credentials ? config.credentials("")
                                     : ServerCredentials::self_signed(std::chrono::system_clock::now()).value()),
      limits(std::move(limits_config)) {
  if (config.endpoint.storage.ss_family == AF_UNSPEC) config.endpoint = endpoint_of("127.0.0.1");
  if (!config.credentials) config.credentials = [this](std::string_view) { return credentials; };
  server = QuicServer::listen(std::move(config), limits, ids).value();
}

TestClient& QuicRig::add_client(const std::string& host, std::shared_ptr<const Trust> trust) {
  TestClient& added = clients.emplace_back();
  if (!trust) trust = Trust::by_pin({credentials->hash()});
  added.client.emplace(loop, QuicTarget{host, relay ? relay->port() : server->port(), std::move(trust)},
                       Handlers{.on_open = [&added] { added.opened = true; },
                                .on_packet = [&added](Bytes packet) { added.packets.emplace_back(as_text(packet)); },
                                .on_close = [&added](const std::string& reason) { added.close_reason = reason; }});
  return added;
}

TestClient& QuicRig::connect(const std::string& host) {
  const std::size_t before = opened.size();
  TestClient& added = add_client(host);
  if (!run_until([&] { return opened.size() > before || added.close_reason; }) || added.close_reason) {
    throw std::runtime_error(added.close_reason.value_or("the client never connected"));
  }
  return added;
}

void QuicRig::send(Lane lane, std::string_view text) const {
  server->send(last(), lane, as_bytes(text));
  server->flush(last());
}

RawClient& QuicRig::add_raw_client(std::string_view protocol) {
  return raw_clients.emplace_back(endpoint_of("127.0.0.1", relay ? relay->port() : server->port()),
                                  Trust::by_pin({credentials->hash()}), protocol, time());
}

RawClient& QuicRig::connect_raw() {
  const std::size_t before = opened.size();
  RawClient& added = add_raw_client();
  if (run_until([&] { return added.connection->established(); })) {
    added.connection->use_lane(added.connection->open_stream(true));
    added.connection->send(Lane::reliable, {}, time());
    added.flush(time());
  }
  if (!run_until([&] { return opened.size() > before; })) throw std::runtime_error("the client never connected");
  return added;
}

void QuicRig::step() {
  if (virtual_time_) *virtual_time_ += 1ms;
  if (server) {
    server->poll(*this, time());
    for (const ConnectionId connection : opened) server->receive(connection, *this, time());
    server->send_batch(time());
  }
  if (relay) relay->poll(time());
  loop.poll();
  for (RawClient& client : raw_clients) client.poll(time());
  if (relay) relay->poll(time());
}

bool QuicRig::run_until(const std::function<bool()>& done) {
  for (const TimePoint deadline = time() + 60s; time() < deadline;) {
    step();
    if (done()) return true;
    if (!virtual_time_) std::this_thread::sleep_for(200us);
  }
  return false;
}

void QuicRig::run_for(Duration duration) {
  run_until([this, end = time() + duration] { return time() >= end; });
}

void QuicRig::handle_open(ConnectionId connection, const PeerInfo& peer, TimePoint /*arrived*/) {
  opened.push_back(connection);
  peers.push_back(peer);
}

void QuicRig::handle_packet(ConnectionId /*connection*/, Bytes packet, TimePoint arrived) {
  packets.emplace_back(as_text(packet));
  last_arrival = arrived;
}

void QuicRig::handle_close(ConnectionId connection, TimePoint /*arrived*/) { closed.push_back(connection); }

}  // namespace tickline::io::testing
