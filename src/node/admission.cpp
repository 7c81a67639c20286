#include "node/admission.hpp"

#include "node/journal.hpp"

namespace tickline {
namespace {

/// Without look-alikes, as people read ids out to each other. Ten of them are 50 bits.
constexpr std::string_view id_alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
constexpr std::size_t id_length = 10;

std::unexpected<Refusal> refusal(std::string code, std::string message) {
  return std::unexpected(Refusal{{std::move(code), std::move(message)}});
}

std::unexpected<Refusal> not_now(std::string code, std::string message) {
  return std::unexpected(Refusal{{std::move(code), std::move(message)}, true});
}

/// As a person may have typed or pasted it.
std::string tidy_room_id(std::string_view typed) {
  std::string id;
  for (char letter : typed) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    if (letter == 'o') letter = '0';
    if (letter == 'i' || letter == 'l') letter = '1';
    if (static_cast<unsigned char>(letter) > ' ') id += letter;
  }
  return id;
}

bool is_room_id(std::string_view id) {
  return id.size() == id_length && id.find_first_not_of(id_alphabet) == std::string_view::npos;
}

std::unexpected<Refusal> room_not_found(const JoinRequest& request) {
  return refusal("room_not_found", "there is no room " + quoted_text(request.room) + "; it may have closed");
}

/// Retention deletes no live log, so together they stay within what this many may hold.
void bound_live_logs(std::span<const std::unique_ptr<Room>> rooms, const Limits& limits) {
  constexpr std::uint64_t full_logs = 16;
  std::uint64_t total = 0;
  for (const auto& room : rooms) total += room->journal() != nullptr ? room->journal()->size() : 0;
  if (total / full_logs <= limits.max_log_bytes) return;
  // A few at a time, since each new log starts with a checkpoint.
  std::vector<Journal*> journals;
  for (const auto& room : rooms) {
    if (room->journal() != nullptr) journals.push_back(room->journal());
  }
  std::ranges::sort(journals, std::greater{}, &Journal::size);
  for (Journal* journal : std::span(journals).first(std::min<std::size_t>(journals.size(), 4))) journal->cut_short();
}

}  // namespace

Result<> World::configure(std::int64_t new_max_players, std::int64_t new_tick_rate) {
  if (new_max_players < 0 || new_max_players > game.type->max_players) {
    return fail("bad_option", "max_players must be from 1 to " + std::to_string(game.type->max_players) +
                                  ", the max_players of the game " + quoted_text(game.type->name));
  }
  if (new_tick_rate < 0 || new_tick_rate > detail::max_tick_rate) {
    return fail("bad_option", "tick_rate must be from 1 to 240");
  }
  if (new_max_players != 0) max_players = static_cast<int>(new_max_players);
  if (new_tick_rate != 0) tick_rate = static_cast<int>(new_tick_rate);
  return {};
}

Admission::Admission(std::vector<World> worlds, const Limits& limits, Connections& connections, Crypto& crypto,
                     relay::Relay* relay, Archive* archive, TickNumber start_tick, TimePoint now)
    : worlds_(std::move(worlds)),
      limits_(&limits),
      connections_(&connections),
      crypto_(&crypto),
      relay_(relay),
      archive_(archive),
      start_tick_(start_tick),
      epoch_(now) {}

std::expected<Ticket, Refusal> Admission::admit(const Hello& hello, const PeerInfo& peer, TimePoint now) {
  const JoinRequest& request = hello.request;
  if (Allowances* allowances = allowances_of(peer, now); allowances != nullptr && !allowances->joins.take(now)) {
    return not_now("rate_limited", "too many joins from this address; wait a moment");
  }
  if (request.mode == JoinMode::relay) return admit_to_relay(hello, peer, now);
  const bool names_room = request.mode != JoinMode::join_or_create && request.mode != JoinMode::create;
  Room* room = names_room ? find_room(tidy_room_id(request.room)) : nullptr;
  if (room == nullptr && request.mode == JoinMode::join) return room_not_found(request);
  const auto world = find_world(request, room);
  if (!world) return std::unexpected(world.error());
  if (hello.schema_hash != 0 && hello.schema_hash != (*world)->game.model->schema_hash()) {
    return refusal("schema_mismatch", "the client was built for another schema than the server's " +
                                          quoted_text((*world)->id) + "; rebuild it, or reload the page");
  }
  if (hello.version < 2 && std::ranges::any_of((*world)->game.model->sections(), &Section::filtered)) {
    return std::unexpected(Refusal{version_mismatch(hello.version, protocol_version)});
  }

  const auto has_place = [&](const Room* candidate) {
    return candidate != nullptr && (!candidate->full() || candidate->seat_of(hello.key));
  };
  if (request.mode == JoinMode::join_or_create || (request.mode == JoinMode::rejoin_listed && !has_place(room))) {
    room = find_listed_room(**world, hello.key);
  }
  return room == nullptr ? create_room(**world, request, peer, now) : admit_to_room(*room, hello.key, peer);
}

std::expected<Ticket, Refusal> Admission::admit_to_room(Room& room, const PublicKey& key, const PeerInfo& peer) {
  if (const std::optional<Error>& pause = room.pause()) return not_now(pause->code, pause->message);
  if (room.seat_of(key)) return Ticket{&room};
  if (auto refused = refuse_seat(peer)) return std::unexpected(*std::move(refused));
  if (!room.full()) return Ticket{&room};
  return refusal("room_full", "all " + std::to_string(room.settings().capacity) + " seats of the room are taken");
}

std::expected<Ticket, Refusal> Admission::admit_to_relay(const Hello& hello, const PeerInfo& peer, TimePoint now) {
  if (relay_ == nullptr)
    return refusal("no_relay", "this server does not relay; start it with --relay, or use `tickline serve`");
  const auto session = relay_->find_place(hello, peer, *this, now);
  if (!session) return std::unexpected(session.error());
  return Ticket{.session = *session};
}

std::expected<const World*, Refusal> Admission::find_world(const JoinRequest& request, const Room* named) const {
  if (named != nullptr && !request.world.empty() && request.world != named->settings().world) {
    return refusal("room_not_found", "that room is not in the world " + quoted_text(request.world));
  }
  const std::string& id = named != nullptr ? named->settings().world : request.world;
  if (id.empty() && worlds_.size() == 1) return worlds_.data();
  if (const auto found = std::ranges::find(worlds_, id, &World::id); found != worlds_.end()) return &*found;
  std::string known;
  for (const World& world : worlds_) known += (known.empty() ? "" : ", ") + world.id;
  return refusal("world_not_found",
                 (id.empty() ? "name a world" : "there is no world " + quoted_text(id)) + "; this server has " + known);
}

Room* Admission::find_listed_room(const World& world, const PublicKey& key) const {
  Room* best = nullptr;
  Room* permanent = nullptr;
  for (const auto& room : rooms_) {
    if (room->settings().world != world.id || !room->settings().listed) continue;
    if (room->seat_of(key)) return room.get();
    // The fullest, so that people meet.
    if (!room->full() && (best == nullptr || room->player_count() > best->player_count())) best = room.get();
    if (room->settings().permanent) permanent = room.get();
  }
  return best == nullptr && rooms_.size() >= limits_->max_rooms ? permanent : best;
}

std::expected<Ticket, Refusal> Admission::create_room(const World& world, const JoinRequest& request,
                                                      const PeerInfo& peer, TimePoint now) {
  if (auto refused = refuse_seat(peer)) return std::unexpected(*std::move(refused));
  RoomSettings settings{.capacity = world.max_players, .opener = peer.address};
  int tick_rate = world.tick_rate;
  if (request.mode == JoinMode::create || request.mode == JoinMode::rejoin_unlisted) {
    if (request.capacity > static_cast<std::uint64_t>(world.max_players)) {
      return refusal("bad_option", "capacity must be from 1 to " + std::to_string(world.max_players));
    }
    const auto fastest = std::clamp<std::uint64_t>(limits_->max_tick_rate, static_cast<std::uint64_t>(world.tick_rate),
                                                   detail::max_tick_rate);
    if (request.tick_rate > fastest) {
      return refusal("bad_option",
                     "the tick rate must be from 1 to " + std::to_string(fastest) + ", the server's max_tick_rate");
    }
    settings.listed = false;
    if (request.capacity != 0) settings.capacity = static_cast<int>(request.capacity);
    if (request.tick_rate != 0) tick_rate = static_cast<int>(request.tick_rate);
  }
  if (request.mode == JoinMode::rejoin_unlisted) {
    if (!is_room_id(request.room)) return room_not_found(request);
    settings.id = request.room;
  }
  if (rooms_.size() >= limits_->max_rooms) {
    return not_now("server_full", "the server is at its limit of " + std::to_string(limits_->max_rooms) + " rooms");
  }
  if (auto refused = refuse_room(peer, now)) return std::unexpected(*std::move(refused));
  Room& room = open_room(std::move(settings), world, tick_rate, now);
  const Result<> logged = start_log(room, world, now);
  if (logged) return Ticket{&room};
  rooms_.pop_back();
  connections_->log("no room could be opened, as " + logged.error().message, now);
  return not_now(logged.error().code, "the server can't write a new room's log; try again later");
}

Result<> Admission::start_log(Room& room, const World& world, TimePoint now) {
  return archive_ != nullptr && world.logged ? room.start_log(*archive_, now) : Result<>{};
}

Room& Admission::open_permanent_room(const World& world, TimePoint now) {
  const auto resumed = std::ranges::find(unclaimed_, world.id, [](const Room* room) { return room->settings().world; });
  if (resumed != unclaimed_.end()) {
    Room& room = **resumed;
    unclaimed_.erase(resumed);
    return room;
  }
  Room& room = open_room({.capacity = world.max_players, .permanent = true}, world, world.tick_rate, now);
  if (const Result<> logged = start_log(room, world, now); !logged)
    connections_->log("room " + room.settings().id + " keeps no log, as " + logged.error().message, now);
  return room;
}

Room& Admission::open_room(RoomSettings settings, const World& world, int tick_rate, TimePoint now) {
  while (settings.id.empty() || find_room(settings.id) != nullptr) {
    settings.id.clear();
    for (std::uint64_t bits = random_number(); settings.id.size() < id_length; bits /= id_alphabet.size()) {
      settings.id += id_alphabet[bits % id_alphabet.size()];
    }
  }
  settings.world = world.id;
  settings.seed = random_number();
  settings.start_tick = start_tick_;
  const TickSchedule schedule(tick_rate, phase_for(settings.capacity), epoch_, start_tick_ + 1, now);
  return *rooms_.emplace_back(
      std::make_unique<Room>(std::move(settings), world.game, schedule, *limits_, *connections_, now));
}

int Admission::phase_for(int capacity) const {
  std::array<int, TickSchedule::phases> seats{};
  for (const auto& room : rooms_) seats.at(static_cast<std::size_t>(room->phase())) += room->settings().capacity;
  return TickSchedule::phase_for(seats, capacity);
}

Room* Admission::find_room(std::string_view id) const {
  const auto found = std::ranges::find_if(rooms_, [&](const auto& room) { return room->settings().id == id; });
  return found == rooms_.end() ? nullptr : found->get();
}

Admission::Allowances* Admission::allowances_of(const PeerInfo& peer, TimePoint now) {
  if (peer.address.empty()) return nullptr;
  const auto rooms = static_cast<double>(limits_->new_rooms_per_minute);
  const Allowances fresh{.joins = {static_cast<double>(limits_->joins_per_second),
                                   static_cast<double>(limits_->max_seats_per_address), now},
                         .rooms = {rooms / 60, rooms, now}};
  return &allowances_.try_emplace(peer.address, fresh).first->second;
}

std::span<const std::unique_ptr<relay::Session>> Admission::relay_sessions() const {
  if (relay_ == nullptr) return {};
  return relay_->sessions();
}

std::optional<Refusal> Admission::refuse_seat(const PeerInfo& peer) {
  if (peer.address.empty()) return std::nullopt;
  std::size_t seats = 0;
  for (const auto& room : rooms_) seats += room->seats_held_by(peer.address);
  for (const auto& session : relay_sessions()) seats += session->seats().seats_held_by(peer.address);
  if (seats < limits_->max_seats_per_address) return std::nullopt;
  return not_now("rate_limited", "this address holds too many seats; leave some").error();
}

std::optional<Refusal> Admission::refuse_room(const PeerInfo& peer, TimePoint now) {
  Allowances* allowances = allowances_of(peer, now);
  if (allowances == nullptr) return std::nullopt;
  const auto opened =
      std::ranges::count_if(rooms_, [&](auto& room) { return room->settings().opener == peer.address; }) +
      std::ranges::count_if(relay_sessions(), [&](auto& session) { return session->opener() == peer.address; });
  if (std::cmp_greater_equal(opened, limits_->max_rooms_per_address))
    return not_now("rate_limited", "this address has opened too many rooms; join one, or wait for one to close")
        .error();
  if (allowances->rooms.take(now)) return std::nullopt;
  return not_now("rate_limited", "too many new rooms from this address; wait a moment, or join one").error();
}

void Admission::sweep(TimePoint now) {
  for (const auto& room : rooms_) {
    if (room->abandoned(now)) room->end_log();
  }
  std::erase_if(rooms_, [&](const auto& room) { return room->abandoned(now); });
  bound_live_logs(rooms_, *limits_);
  std::erase_if(allowances_,
                [&](const auto& entry) { return entry.second.joins.full(now) && entry.second.rooms.full(now); });
}

std::uint64_t Admission::random_number() const {
  std::array<std::uint8_t, 8> bytes{};
  crypto_->randomize(bytes);
  return std::bit_cast<std::uint64_t>(bytes);
}

}  // namespace tickline
