#pragma once

#include <tickline/rollback/p2p_session.hpp>
#include <tickline/rollback/spectator_session.hpp>

namespace tickline::rollback {

/// Who plays on which machine. Machines are numbered by their first players, and so alike everywhere.
struct Lineup {
  struct Peer {
    std::vector<int> players;
    std::optional<Address> address;
  };

  /// Refuses a wrong set-up.
  static Result<Lineup> from(const P2PConfig& config, Transport& transport);

  int player_count() const { return static_cast<int>(peer_of_player.size()); }
  int peer_count() const { return static_cast<int>(peers.size()); }
  int peer_of(int player) const { return peer_of_player[static_cast<std::size_t>(player)]; }
  std::span<const int> players_of(int peer) const { return peers[static_cast<std::size_t>(peer)].players; }

  std::vector<Peer> peers;
  std::vector<int> peer_of_player;
  int self = 0;
  /// One for each place.
  std::vector<std::optional<Address>> spectators;
  /// Hashes of what two players' machines, and a spectator and its host, must have alike.
  std::uint64_t settings = 0;
  std::uint64_t spectator_settings = 0;
};

Result<> check(const SpectatorConfig& config);
std::uint64_t spectator_settings_of(const MatchConfig& match, int players);

}  // namespace tickline::rollback
