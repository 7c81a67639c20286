#include <tickline/rollback/meeting.hpp>

#include "meeting/client.hpp"
#include "rollback/errors.hpp"

// The calls that make a meeting are in src/p2p, with the sockets and the cryptography.

namespace tickline::rollback {
namespace {

using meeting::is_spectator;

std::string describe(const MeetingClient& client) {
  const meeting::Entry& entry = client.link().entry();
  const std::string server = "the server " + quoted_text(client.server_name());
  const std::string code = meeting::code_text(entry.ticket.code);
  switch (client.link().failure()) {
    case MeetingFailure::unreachable:
      return server + " does not answer; check the address, that UDP reaches it, and that it runs without --no-quic";
    case MeetingFailure::turned_off:
      return server + " has meetings turned off; use a `tickline serve` that runs without --no-meetings";
    case MeetingFailure::other_version:
      return server + " speaks another version of the meeting protocol; update the older of the two";
    case MeetingFailure::unknown_code:
      return server + " has no meeting " + code + "; check the code, or ask for a new one";
    case MeetingFailure::full:
      return "the meeting " + code + " is full: it has no room for " +
             (entry.wish == meeting::Wish::watch ? "another spectator"
                                                 : "this machine's players; to take back a place, use its ticket");
    case MeetingFailure::other_game:
      return "the meeting " + code + " is for another game, or another version of it; run the same as its host";
    case MeetingFailure::over_limit:
      return server + (entry.wish == meeting::Wish::host
                           ? " has too many meetings, in all or from this address; try again later"
                           : " has had too many wrong codes from this address; try again in ten seconds");
    default:
      return "the meeting has ended, or another program has taken this place; open a new one";
  }
}

int players_at(const MeetingClient& client, std::size_t place) {
  const meeting::Roster& roster = client.link().roster();
  if (place != roster.place) return client.path_to(place).peer().players;
  // A ticket brings back the place's own number, whatever this program's config says.
  int own = roster.players;
  for (std::size_t other = 0; other < max_players; ++other) own -= client.path_to(other).peer().players;
  return own;
}

Result<> check_ready(const MeetingClient& client, bool to_watch) {
  if (!client.link().ready())
    return failure(ErrorKind::not_synchronized, "not all machines are here; call poll until ready is true");
  if (is_spectator(client.link().roster().place) == to_watch) return {};
  return invalid(to_watch ? "this machine plays, so fill a P2PConfig"
                          : "this machine watches, so fill a SpectatorConfig");
}

}  // namespace

Meeting::Meeting(std::shared_ptr<MeetingClient> client) : client_(std::move(client)) {}

Result<> Meeting::poll(Clock::time_point now) {
  if (auto polled = client_->poll(now); !polled || failure() == MeetingFailure::none) return polled;
  return rollback::failure(
      failure() == MeetingFailure::unreachable ? ErrorKind::socket_failure : ErrorKind::invalid_request,
      describe(*client_));
}

MeetingFailure Meeting::failure() const { return client_->link().failure(); }

std::string Meeting::code() const {
  return client_->link().admitted() ? meeting::code_text(client_->link().roster().ticket.code) : "";
}

std::string Meeting::ticket() const {
  return client_->link().admitted() ? meeting::ticket_text(client_->link().roster().ticket) : "";
}

int Meeting::machines_present() const { return client_->link().roster().present; }
int Meeting::machines() const { return client_->link().roster().machines; }
bool Meeting::ready() const { return client_->link().ready(); }

Result<> Meeting::fill(P2PConfig& config) const {
  if (auto checked = check_ready(*client_, false); !checked) return checked;
  const meeting::Roster& roster = client_->link().roster();
  config.network.transport = client_;
  config.secret = to_hex(roster.player_secret);
  config.players.clear();
  for (std::size_t place = 0; place < max_players; ++place) {
    const Player player = place == roster.place ? Player::local() : Player::remote(MeetingClient::address_text(place));
    for (int left = players_at(*client_, place); left > 0; --left) config.players.push_back(player);
  }
  if (roster.place != 0) return {};
  config.spectator_secret = to_hex(roster.spectator_secret);
  config.players.insert(config.players.end(), max_spectators, Player::spectator());
  return {};
}

Result<> Meeting::fill(SpectatorConfig& config) const {
  if (auto checked = check_ready(*client_, true); !checked) return checked;
  config.network.transport = client_;
  config.host = MeetingClient::address_text(0);
  config.secret = to_hex(client_->link().roster().spectator_secret);
  config.players = client_->link().roster().players;
  return {};
}

Path Meeting::path(int handle) const {
  if (!ready() || handle < 0) return Path::none;
  for (std::size_t place = 0; place < max_players; ++place) {
    handle -= players_at(*client_, place);
    if (handle >= 0) continue;
    if (place == client_->link().roster().place) break;
    if (client_->path_to(place).direct()) return Path::direct;
    return failure() == MeetingFailure::none ? Path::forwarded : Path::none;
  }
  return Path::none;
}

}  // namespace tickline::rollback
