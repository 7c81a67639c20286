// Gives meetings the real network, cryptography and clock.

#include "meeting/client.hpp"
#include "p2p/sodium_peer_crypto.hpp"
#include "p2p/udp_socket.hpp"
#include "rollback/errors.hpp"

namespace tickline::rollback {
namespace {

using meeting::Wish;

Result<Meeting> start(const MeetingConfig& config, Wish wish, int machines, std::string_view text) {
  const auto entry = MeetingClient::make_entry(config, wish, machines, text);
  if (!entry) return std::unexpected(entry.error());
  const auto socket = UdpSocket::open(config.listen);
  if (!socket) return std::unexpected(socket.error());
  const auto server = (*socket)->resolve(config.server);
  if (!server) return failure(server.error().kind, "server: " + server.error().message);
  MeetingClient::World world{.socket = *socket,
                             .crypto = make_sodium_peer_crypto(),
                             .clock = Clock::now,
                             .server = *server,
                             .local = (*socket)->local_address_toward(*server).value_or(Address{})};
  return Meeting(std::make_shared<MeetingClient>(config, *entry, std::move(world)));
}

}  // namespace

Result<Meeting> Meeting::host(const MeetingConfig& config, int machines) {
  return start(config, Wish::host, machines, {});
}

Result<Meeting> Meeting::join(const MeetingConfig& config, std::string_view code) {
  return start(config, Wish::join, 0, code);
}

Result<Meeting> Meeting::watch(const MeetingConfig& config, std::string_view code) {
  return start(config, Wish::watch, 0, code);
}

Result<Meeting> Meeting::resume(const MeetingConfig& config, std::string_view ticket) {
  return start(config, Wish::resume, 0, ticket);
}

}  // namespace tickline::rollback
