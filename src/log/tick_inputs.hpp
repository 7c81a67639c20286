#pragma once

#include "log/roster.hpp"

namespace tickline {

/// All that a game's step is given, in memory of its own, which a new tick reuses. A missing input is its substitute.
struct TickInputs {
  struct Player {
    Seat seat = Seat::none;
    PublicKey key{};
    bool connected = false;
    /// On this tick.
    bool joined = false;
    bool restarted = false;
    bool left = false;

    bool operator==(const Player&) const = default;
  };
  struct Command {
    Seat seat = Seat::none;
    std::size_t offset = 0;
    std::size_t size = 0;

    bool operator==(const Command&) const = default;
  };

  /// Becomes the roster's last tick.
  void assign(const Roster& roster, std::size_t bytes_per_player);
  void add_command(Seat seat, Bytes bytes);

  /// By position in `players`. Zeros for a leaver.
  Bytes controls_of(std::size_t player) const { return Bytes(controls).subspan(player * stride, stride); }
  Bytes bytes_of(const Command& command) const { return Bytes(command_bytes).subspan(command.offset, command.size); }

  bool operator==(const TickInputs&) const = default;

  TickNumber number = 0;
  /// In the order of their seats, this tick's leavers included.
  std::vector<Player> players;
  std::size_t stride = 0;
  Buffer controls;
  std::vector<Command> commands;
  Buffer command_bytes;
};

}  // namespace tickline
