#include "session/lineup.hpp"

#include "base/checksum.hpp"
#include "rollback/errors.hpp"
#include "session/items.hpp"

namespace tickline::rollback {
namespace {

constexpr std::int64_t an_hour_ms = 3'600'000;

Result<> check(const MatchConfig& match, const NetworkConfig& network) {
  return all_of({check_range("match.input_bytes", match.input_bytes, 1, max_input_bytes),
                 check_range("match.frame_rate", match.frame_rate, 1, 240),
                 check_range("network.interrupted_after in ms", network.interrupted_after.count(), 100, an_hour_ms),
                 check_range("network.disconnect_after in ms", network.disconnect_after.count(),
                             network.interrupted_after.count(), an_hour_ms)});
}

Result<> check(const Player& player, const std::string& name) {
  if (player.kind == PlayerKind::local) {
    if (!player.address.empty()) return invalid(name + " is local, so it has no address");
    return check_range(name + ".input_delay", player.input_delay, automatic_delay, max_input_delay);
  }
  if (player.input_delay != 0) return invalid(name + " is not local; only its own machine sets its input delay");
  return {};
}

Result<> add(Lineup& lineup, const Player& player, Transport& transport) {
  const std::string name = "players[" + std::to_string(lineup.peer_of_player.size() + lineup.spectators.size()) + "]";
  if (auto checked = check(player, name); !checked) return checked;
  std::optional<Address> address;
  if (!player.address.empty()) {
    const auto resolved = transport.resolve(player.address);
    if (!resolved) return failure(resolved.error().kind, name + ": " + resolved.error().message);
    address = *resolved;
  }
  if (player.kind == PlayerKind::spectator) {
    lineup.spectators.push_back(address);
    return {};
  }
  if (!lineup.spectators.empty()) return invalid(name + " comes after a spectator; list the spectators last");

  int peer = lineup.peer_count();
  if (player.kind == PlayerKind::local) {
    if (lineup.self < 0) lineup.self = peer;
    peer = lineup.self;
  } else if (address) {
    peer = static_cast<int>(std::ranges::find(lineup.peers, address, &Lineup::Peer::address) - lineup.peers.begin());
  }
  if (peer == lineup.peer_count()) lineup.peers.push_back({.address = address});
  lineup.peers[static_cast<std::size_t>(peer)].players.push_back(lineup.player_count());
  lineup.peer_of_player.push_back(peer);
  return {};
}

std::uint64_t hash_of(const BitWriter& settings) {
  Checksum sum;
  sum.add(settings.bytes());
  return sum.value();
}

}  // namespace

Result<Lineup> Lineup::from(const P2PConfig& config, Transport& transport) {
  const auto spectators = std::ranges::count(config.players, PlayerKind::spectator, &Player::kind);
  Result<> checked =
      all_of({check(config.match, config.network),
              check_range("the number of players", std::ssize(config.players) - spectators, 2, max_players),
              check_range("the number of spectators", spectators, 0, max_spectators),
              check_range("prediction_window", config.prediction_window, 0, max_prediction_window)});
  Lineup lineup{.self = -1};
  for (const Player& player : config.players) {
    if (checked) checked = add(lineup, player, transport);
  }
  if (!checked) return std::unexpected(checked.error());
  if (lineup.self < 0) return invalid("no player is local; to watch a match, use a SpectatorSession");
  if (lineup.peer_count() > 1 && config.secret.empty())
    return invalid("secret is empty; give every player's machine the same one");
  if (spectators > 0 && config.spectator_secret.empty())
    return invalid("spectator_secret is empty; give the spectators the same one");

  lineup.spectator_settings = spectator_settings_of(config.match, lineup.player_count());
  BitWriter settings;
  write_word(settings, lineup.spectator_settings);
  for (const int peer : lineup.peer_of_player) settings.write(static_cast<std::uint64_t>(peer), 8);
  settings.write_flag(config.sparse_saving);
  settings.write_flag(config.detect_desync);
  settings.write_flag(config.allow_rejoin);
  lineup.settings = hash_of(settings);
  return lineup;
}

Result<> check(const SpectatorConfig& config) {
  if (config.host.empty()) return invalid("host is empty; give the address of a player's machine");
  if (config.secret.empty()) return invalid("secret is empty; give the host's spectator_secret");
  return all_of({check(config.match, config.network), check_range("players", config.players, 2, max_players),
                 check_range("max_frames_behind", config.max_frames_behind, 1, 256),
                 check_range("catch_up_speed", config.catch_up_speed, 1, max_catch_up_speed)});
}

std::uint64_t spectator_settings_of(const MatchConfig& match, int players) {
  BitWriter settings;
  settings.write_text(match.game);
  settings.write_varint(match.input_bytes);
  settings.write(static_cast<std::uint64_t>(match.frame_rate), 8);
  settings.write(static_cast<std::uint64_t>(players), 8);
  return hash_of(settings);
}

}  // namespace tickline::rollback
