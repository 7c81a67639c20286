#include "connection.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

namespace arena {
namespace {

using rollback::Meeting;
using rollback::Player;

constexpr int spectator_places = 8;

void write_ticket(const std::string& path, const std::string& ticket) {
  using std::filesystem::perms;
  std::ofstream file(path);
  // Whoever reads it can take the seat.
  if (std::filesystem::is_regular_file(path)) permissions(path, perms::owner_read | perms::owner_write);
  if (!(file << ticket << '\n' << std::flush)) {
    throw std::runtime_error("can't write the ticket to " + path + "; name a file in a folder of yours");
  }
}

std::string read_ticket(const std::string& path) {
  std::ifstream file(path);
  std::string ticket;
  file.width(1024);
  if (file >> ticket) return ticket;
  throw std::runtime_error("can't read a ticket from " + path + "; name the file that host or join wrote");
}

rollback::Result<Meeting> meet(const Options& options) {
  const rollback::MeetingConfig config{
      .server = options.server, .game = "arena 1", .listen = options.listen, .direct = !options.forward};
  if (options.role == Role::host) return Meeting::host(config, options.players);
  if (options.role == Role::join) return Meeting::join(config, options.target);
  if (options.role == Role::resume) return Meeting::resume(config, read_ticket(options.ticket_file));
  return Meeting::watch(config, options.target);
}

}  // namespace

Connection::Connection(Options options) : options_(std::move(options)) {
  if (options_.server.empty()) {
    socket_ = or_throw(rollback::UdpTransport::open(options_.listen));
    std::cerr << "listening on UDP port " + std::to_string(port()) + "\n";
  } else {
    meeting_ = or_throw(meet(options_));
  }
}

bool Connection::poll_ready() {
  if (!meeting_) return true;
  or_throw(meeting_->poll());
  if (!code().empty() && !std::exchange(code_announced_, true)) {
    if (!options_.ticket_file.empty()) write_ticket(options_.ticket_file, meeting_->ticket());
    std::cerr << "code: " + code() + "\n";
  }
  return meeting_->ready();
}

rollback::P2PConfig Connection::player_config() const {
  rollback::P2PConfig config{.secret = options_.secret, .spectator_secret = options_.spectator_secret};
  if (meeting_) {
    or_throw(meeting_->fill(config));
  } else {
    config.network.transport = socket_;
    for (const std::string& who : options_.lineup) {
      config.players.push_back(who == "me" ? Player::local() : Player::remote(who == "any" ? "" : who));
    }
    if (!config.spectator_secret.empty()) {
      config.players.insert(config.players.end(), spectator_places, Player::spectator());
    }
  }
  for (Player& player : config.players) {
    if (player.kind == rollback::PlayerKind::local) player.input_delay = options_.delay;
  }
  return config;
}

rollback::SpectatorConfig Connection::spectator_config() const {
  rollback::SpectatorConfig config{.players = options_.players,
                                   .host = options_.target,
                                   .secret = options_.spectator_secret,
                                   .network = {.transport = socket_}};
  if (meeting_) or_throw(meeting_->fill(config));
  return config;
}

std::string Connection::progress() const {
  if (!meeting_ || code().empty()) return "calling the server";
  return std::to_string(meeting_->machines_present()) + " of " + std::to_string(meeting_->machines()) + " are here";
}

const char* Connection::path(int player) const {
  const rollback::Path way = meeting_ ? meeting_->path(player) : rollback::Path::direct;
  if (way == rollback::Path::none) return "none";
  return way == rollback::Path::direct ? "direct" : "forwarded";
}

}  // namespace arena
