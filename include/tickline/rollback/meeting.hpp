#pragma once

#include <tickline/rollback/p2p_session.hpp>
#include <tickline/rollback/spectator_session.hpp>

namespace tickline::rollback {

struct MeetingConfig {
  /// A Tickline server's UDP port, as `host:port`.
  std::string server;
  /// The game's name and version. A machine with another is refused.
  std::string game;
  /// How many play on this machine.
  int local_players = 1;
  /// As in `NetworkConfig`.
  std::string listen = "0";
  /// False sends everything through the server, which then keeps this machine's address from the others.
  bool direct = true;
};

enum class MeetingFailure : std::uint8_t {
  none,
  /// The server did not answer.
  unreachable,
  turned_off,
  /// The server speaks another version of the protocol.
  other_version,
  unknown_code,
  full,
  other_game,
  /// One of the server's limits was reached.
  over_limit,
  /// The meeting has ended, or this machine's place has gone to a program with its ticket.
  closed,
};

/// How packets travel to another machine.
enum class Path : std::uint8_t { none, forwarded, direct };

/// Not part of the API, nor is the constructor that takes it.
class MeetingClient;

/// Finds the other machines by a short code, and connects to them through NATs. Only the four calls that make one may
/// block, to look up the server's name. Use it on the session's thread.
///
///     auto meeting = Meeting::host({.server = "example.com:8080", .game = "duel 1.0"}, 2);
///     while (meeting->poll() && !meeting->ready()) show(meeting->code());
///     meeting->fill(config);
///     auto session = P2PSession::create(config);
class Meeting {
 public:
  /// Opens a meeting for 2 to 16 machines, this one included.
  static Result<Meeting> host(const MeetingConfig& config, int machines);
  /// The code may have any case, spaces and hyphens.
  static Result<Meeting> join(const MeetingConfig& config, std::string_view code);
  /// As a spectator of the machine that opened the meeting, before or during the match.
  static Result<Meeting> watch(const MeetingConfig& config, std::string_view code);
  /// Takes back the place that `ticket` was given for, as after a crash.
  static Result<Meeting> resume(const MeetingConfig& config, std::string_view ticket);
  explicit Meeting(std::shared_ptr<MeetingClient> client);

  /// Call it often until a session is made, which then does this work, even if the meeting is destroyed. An error is
  /// final.
  Result<> poll(Clock::time_point now = Clock::now());
  MeetingFailure failure() const;

  /// Both are empty until the server has answered. Show the code. Store the ticket, and keep it secret.
  std::string code() const;
  std::string ticket() const;
  /// Those that are here, and all that are to play.
  int machines_present() const;
  int machines() const;
  /// All are here.
  bool ready() const;

  /// Once ready, sets the transport, the secrets and the players. Those are in the order of arrival, and the machine
  /// that opened the meeting has `max_spectators` places after them. Set input delays afterwards.
  Result<> fill(P2PConfig& config) const;
  /// Sets the transport, the host, the secret and the number of players.
  Result<> fill(SpectatorConfig& config) const;

  /// To a player's machine. It is `none` for a local player, and for a spectator all but its host's, such as handle 0.
  Path path(int handle) const;

 private:
  std::shared_ptr<MeetingClient> client_;
};

}  // namespace tickline::rollback
