#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <tickline/rollback/p2p_session.hpp>
#include <vector>

namespace arena {

inline constexpr int most_players = 4;

enum class Role : std::uint8_t { play, host, join, resume, watch };

struct Options {
  Role role = Role::play;
  std::string listen = "0";
  int players = 2;
  int delay = tickline::rollback::automatic_delay;

  /// For each player `me`, `any` or an address.
  std::vector<std::string> lineup;
  std::string secret;
  std::string spectator_secret;

  /// Empty for a match by direct address.
  std::string server;
  /// A code, or without a server the address of the player to watch.
  std::string target;
  std::string ticket_file;
  bool forward = false;

  bool headless = false;
  /// 0 is no end.
  std::int64_t frames = 0;
  int timeout_seconds = 60;
  bool json = false;
  std::string inputs_file;
  std::string screenshot_file;
  std::string record_file;
};

/// After help or wrong usage, which it prints, it gives the exit status.
std::expected<Options, int> read_options(int argc, char** argv);

}  // namespace arena
