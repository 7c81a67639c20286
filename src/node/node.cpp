#include "node/node.hpp"

namespace tickline {
namespace {

constexpr Duration sweep_interval = 500ms;
constexpr int max_malformed_packets = 16;
constexpr double bytes_per_message = 512;

}  // namespace

Node::Node(NodeConfig config, Transport& transport, Crypto& crypto, TimePoint now)
    : limits_(config.limits),
      names_(std::move(config.names)),
      crypto_(&crypto),
      connections_(transport, std::move(config.log), now),
      relay_(config.relay && config.archive != nullptr
                 ? std::optional<relay::Relay>(std::in_place, *config.archive, limits_, connections_, now)
                 : std::nullopt),
      admission_(std::move(config.worlds), limits_, connections_, crypto, relay_ ? &*relay_ : nullptr, config.archive,
                 config.start_tick, now),
      sweep_at_(now + sweep_interval) {
  if (config.archive != nullptr) recover(*config.archive, now);
}

void Node::recover(Archive& archive, TimePoint now) {
  std::vector<FoundLog> rooms;
  archive.recover([&](FoundLog found) {
    if (found.scan.header.model == NetcodeModel::authoritative) {
      rooms.push_back(std::move(found));
    } else if (found.scan.header.model == NetcodeModel::relay && relay_) {
      relay_->recover(std::move(found), now);
    } else {
      archive.set_aside(found.id, *found.file, "this server does not run its kind of match");
    }
  });
  admission_.resume_rooms(std::move(rooms), now);
}

void Node::handle_open(ConnectionId id, const PeerInfo& peer, TimePoint now) {
  Challenge challenge;
  crypto_->randomize(challenge.nonce);
  const auto rate = static_cast<double>(limits_.messages_per_second);
  connections_.add(id, {.peer = peer, .nonce = challenge.nonce, .allowance = {rate, 2 * rate, now}, .heard_at = now});
  connections_.send(id, Lane::reliable, challenge);
  connections_.transport().flush(id);
}

void Node::handle_packet(ConnectionId id, Bytes packet, TimePoint now) {
  Connection* connection = connections_.find(id);
  if (connection == nullptr) return;
  connection->heard_at = now;
  if (!connection->allowance.take(now, 1 + static_cast<double>(packet.size()) / bytes_per_message)) {
    const std::string limit = std::to_string(limits_.messages_per_second);
    refuse(id, {{"too_many_messages", "the client sent over " + limit + " messages a second"}}, now);
    return;
  }
  if (!connection->admitted()) {
    handle_hello(id, *connection, packet, now);
    return;
  }
  const bool understood = packet.size() <= max_client_packet_bytes &&
                          (connection->room != nullptr ? connection->room->handle_packet(connection->seat, packet, now)
                                                       : connection->session->handle_packet(id, packet, now));
  if (understood) return;
  ++connections_.counters().malformed_packets;
  if (++connection->malformed_packets >= max_malformed_packets) {
    refuse(id, {{"bad_packet", "the client sent 16 packets that break the protocol or the game's schema"}}, now);
  }
}

void Node::handle_hello(ConnectionId id, Connection& connection, Bytes packet, TimePoint now) {
  const auto hello = decode<Hello>(packet);
  if (!hello) {
    ++connections_.counters().malformed_packets;
    refuse(id, {{"bad_packet", "the first packet was not a hello; connect with a Tickline client"}}, now);
    return;
  }
  if (!is_known_version(hello->version)) {
    refuse(id, {version_mismatch(hello->version, protocol_version)}, now);
    return;
  }
  if (!crypto_->verify(hello->key, hello->signed_bytes(connection.nonce), hello->signature)) {
    refuse(id, {{"bad_signature", "the hello is not signed by the key that it names"}}, now);
    return;
  }
  if (hello->version >= 2 && !names_.empty() && std::ranges::find(names_, hello->server_name) == names_.end()) {
    refuse(id,
           {{"wrong_server", "the client dialled " + quoted_text(hello->server_name) +
                                 ", but this server's public address is at " + names_.front()}},
           now);
    return;
  }
  const auto ticket = admission_.admit(*hello, connection.peer, now);
  if (!ticket) {
    refuse(id, ticket.error(), now);
    return;
  }
  if (ticket->room != nullptr
          ? ticket->room->has_newer_connection(hello->key, id)
          : !hello->request.relay.spectator && ticket->session->has_newer_connection(hello->key, id)) {
    refuse(id, {{"replaced", "this player's key has joined the room on a newer connection"}}, now);
    return;
  }
  connection.session = ticket->session;
  if (ticket->session != nullptr) {
    ticket->session->admit(id, connection.peer, *hello, now);
    return;
  }
  connection.room = ticket->room;
  connection.seat = ticket->room->seat(id, connection.peer, *hello, admission_.random_number() | 1, now);
  if (const std::optional<Error>& pause = ticket->room->pause()) refuse(id, {*pause, true}, now);
}

void Node::handle_close(ConnectionId id, TimePoint now) {
  const Connection* connection = connections_.find(id);
  if (connection == nullptr) return;
  if (connection->room != nullptr) connection->room->handle_drop(connection->seat, now);
  if (connection->session != nullptr) connection->session->handle_drop(id, now);
  connections_.forget(id);
}

void Node::refuse(ConnectionId id, const Refusal& refusal, TimePoint now) {
  const Connection* connection = connections_.find(id);
  if (connection != nullptr && connection->room != nullptr) {
    connection->room->refuse(connection->seat, refusal, now);
  } else if (connection != nullptr && connection->session != nullptr) {
    connection->session->refuse(id, refusal, now);
  } else {
    connections_.refuse(id, refusal, now);
  }
}

int Node::update(TimePoint now) {
  int ticks = 0;
  for (const auto& room : admission_.rooms()) ticks += room->tick_if_due(*this, now) ? 1 : 0;
  if (relay_) ticks += relay_->update(*this, now);
  if (now >= sweep_at_) {
    sweep_at_ = now + sweep_interval;
    close_idle_connections(now);
    admission_.sweep(now);
    if (relay_) relay_->sweep(now);
  }
  return ticks;
}

void Node::close_idle_connections(TimePoint now) {
  std::vector<std::pair<ConnectionId, bool>> idle;
  for (const auto& [id, connection] : connections_.all()) {
    const bool seated = connection.admitted();
    if (now - connection.heard_at >= (seated ? limits_.idle_timeout : limits_.handshake_timeout)) {
      idle.emplace_back(id, seated);
    }
  }
  std::ranges::sort(idle);
  for (const auto& [id, seated] : idle) {
    refuse(id, {{"timeout", seated ? "the client went silent" : "the client did not say hello in time"}, true}, now);
  }
}

TimePoint Node::next_deadline() const {
  TimePoint deadline = relay_ ? std::min(sweep_at_, relay_->next_deadline()) : sweep_at_;
  for (const auto& room : admission_.rooms()) deadline = std::min(deadline, room->next_deadline());
  return deadline;
}

void Node::stop(TimePoint now) {
  std::vector<ConnectionId> ids;
  for (const auto& entry : connections_.all()) ids.push_back(entry.first);
  std::ranges::sort(ids);
  for (const ConnectionId id : ids) {
    connections_.send(id, Lane::reliable, Refusal{{"server_stopping", "the server is stopping"}, true});
    connections_.transport().close(id, "server_stopping");
    handle_close(id, now);
  }
  for (const auto& room : admission_.rooms()) room->suspend();
  for (const auto& session : admission_.relay_sessions()) session->suspend();
}

}  // namespace tickline
