#pragma once

#include <expected>
#include <map>

#include "node/room.hpp"
#include "relay/relay.hpp"

namespace tickline {

/// A game, as players ask for it.
struct World {
  std::string id;
  Game game;
  /// Of a new room, and the most that a client may ask for.
  int max_players = 0;
  int tick_rate = 0;
  /// Its rooms keep logs, and so outlive the server, if the node has an archive.
  bool logged = true;

  /// With the game's own name and defaults.
  static World of(const Game& game) { return {game.type->name, game, game.type->max_players, game.type->tick_rate}; }
  /// 0 leaves a value as it is. Fails past what the game's tables, or the engine, can take.
  Result<> configure(std::int64_t new_max_players, std::int64_t new_tick_rate);
};

/// The right to a place in a room or a relay session. Nothing is seated without one.
struct Ticket {
  Room* room = nullptr;
  relay::Session* session = nullptr;
};

/// A node's rooms, and who may enter them.
class Admission : private relay::Quotas {
 public:
  /// The three references, and the two pointers unless they are null, outlive it. Rooms start after `start_tick`.
  Admission(std::vector<World> worlds, const Limits& limits, Connections& connections, Crypto& crypto,
            relay::Relay* relay, Archive* archive, TickNumber start_tick, TimePoint now);

  /// The hello's signature has been checked. The ticket must be used at once.
  std::expected<Ticket, Refusal> admit(const Hello& hello, const PeerInfo& peer, TimePoint now);

  /// Before any room is opened. It takes up those logs that it can, and ends or sets aside the others.
  void resume_rooms(std::vector<FoundLog> logs, TimePoint now);
  /// Gives the world's resumed one, if there is one. If its log can't be started, it says so and keeps none.
  Room& open_permanent_room(const World& world, TimePoint now);
  /// Closes abandoned rooms, and forgets addresses that have gone quiet.
  void sweep(TimePoint now);

  std::span<const World> worlds() const { return worlds_; }
  /// Oldest first.
  std::span<const std::unique_ptr<Room>> rooms() const { return rooms_; }
  std::span<const std::unique_ptr<relay::Session>> relay_sessions() const;
  Room* find_room(std::string_view id) const;
  std::uint64_t random_number() const;

 private:
  struct Allowances {
    TokenBucket joins;
    TokenBucket rooms;
  };

  std::expected<Ticket, Refusal> admit_to_room(Room& room, const PublicKey& key, const PeerInfo& peer);
  std::expected<Ticket, Refusal> admit_to_relay(const Hello& hello, const PeerInfo& peer, TimePoint now);
  std::expected<const World*, Refusal> find_world(const JoinRequest& request, const Room* named) const;
  Room* find_listed_room(const World& world, const PublicKey& key) const;
  std::expected<Ticket, Refusal> create_room(const World& world, const JoinRequest& request, const PeerInfo& peer,
                                             TimePoint now);
  Room& open_room(RoomSettings settings, const World& world, int tick_rate, TimePoint now);
  Result<> start_log(Room& room, const World& world, TimePoint now);
  /// False if the disk failed, and the room's logs are left for the next start.
  bool resume_room(FoundLog found, TimePoint now);
  void end_log(FoundLog found, EndReason reason, TimePoint now);
  int phase_for(int capacity) const;
  Allowances* allowances_of(const PeerInfo& peer, TimePoint now);
  std::optional<Refusal> refuse_seat(const PeerInfo& peer) override;
  std::optional<Refusal> refuse_room(const PeerInfo& peer, TimePoint now) override;

  std::vector<World> worlds_;
  const Limits* limits_;
  Connections* connections_;
  Crypto* crypto_;
  relay::Relay* relay_;
  Archive* archive_;
  TickNumber start_tick_;
  TimePoint epoch_;
  std::vector<std::unique_ptr<Room>> rooms_;
  /// Resumed permanent rooms that nobody has asked for yet.
  std::vector<Room*> unclaimed_;
  std::map<std::string, Allowances> allowances_;
};

}  // namespace tickline
