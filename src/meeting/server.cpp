#include "meeting/server.hpp"

#include "meeting/ip.hpp"

namespace tickline::rollback::meeting {
namespace {

/// A cookie is good in its own period and the next.
constexpr Duration cookie_period = 5s;
/// Longer than the gaps of a session that is stalled.
constexpr Duration forwarding_memory = 2s;
// Keys for pings are numbered by two members' ids, which are never 0, and so come after these.
constexpr std::uint64_t player_secret_number = 0;
constexpr std::uint64_t spectator_secret_number = 1;

}  // namespace

Server::Server(ServerOptions options, std::shared_ptr<PeerCrypto> crypto, Send send, TimePoint now)
    : enabled_(options.enabled),
      send_(std::move(send)),
      codec_(std::move(crypto)),
      key_pair_(codec_.crypto().make_key_pair()),
      cookie_key_(codec_.crypto().make_key_pair().secret_key),
      directory_(codec_, options.limit_loopback),
      knocks_(limits::knocks_per_second, limits::knocks_per_second, now),
      entries_(limits::entries_per_second, limits::entries_per_second, now),
      forwarded_(limits::forwarded_bytes_per_second, 2 * limits::forwarded_bytes_per_second, now),
      sweep_at_(now),
      forwarding_until_(now) {}

void Server::maintain(TimePoint now) {
  if (now < sweep_at_) return;
  sweep_at_ = now + 1s;
  directory_.sweep(now);
}

void Server::handle(const Route& from, Bytes packet, TimePoint now) {
  const auto prefix = read_prefix(packet);
  if (!prefix) return;
  BitReader in(packet.subspan(prefix_bytes));
  if (prefix->kind == Kind::knock) {
    if (packet.size() >= knock_bytes && knocks_.take(now)) handle_knock(from, prefix->version, in, now);
    return;
  }
  if (!enabled_ || prefix->version != protocol_version) return;
  if (prefix->kind == Kind::enter) {
    handle_enter(from, packet, in, now);
  } else {
    handle_member(from, prefix->kind, packet, in, now);
  }
}

Tag Server::cookie_for(const Address& address, TimePoint time) const {
  return codec_.vouch(cookie_key_, address, static_cast<std::uint64_t>(time.time_since_epoch() / cookie_period));
}

void Server::handle_knock(const Route& from, std::uint8_t version, BitReader& in, TimePoint now) {
  const bool declined = !enabled_ || version != protocol_version;
  BitWriter& out = codec_.begin(declined ? Kind::decline : Kind::cookie);
  out.write_bytes(read_array<Key>(in));
  if (declined) {
    write_byte(out, enabled_ ? MeetingFailure::other_version : MeetingFailure::turned_off);
  } else {
    out.write_bytes(key_pair_.public_key);
    out.write_bytes(cookie_for(from.remote, now));
  }
  send_(from, out.bytes());
}

void Server::handle_enter(const Route& from, Bytes packet, BitReader& in, TimePoint now) {
  const Envelope envelope = Envelope::read(in);
  const auto public_key = read_array<Key>(in);
  const auto cookie = read_array<Tag>(in);
  if (!same_tag(cookie, cookie_for(from.remote, now)) &&
      !same_tag(cookie, cookie_for(from.remote, now - cookie_period)))
    return;
  Member* known = directory_.find(public_key);
  if (known == nullptr && !(directory_.allow_entry(from.remote, now) && entries_.take(now))) return;
  const auto keys = known != nullptr ? known->keys : codec_.crypto().agree(key_pair_, public_key, {});
  if (!keys) return;
  BitReader body(codec_.open(keys->receiving, packet, sizeof public_key + sizeof cookie).value_or(Bytes{}));
  const auto entry = Entry::read(body);
  if (!entry) return;

  if (known != nullptr) {
    const bool newest = envelope.counter > known->counters.newest() && known->counters.admit(envelope.counter);
    if (newest && known->questions.take(now)) welcome_back(*known, from, *entry, now);
  } else if (const auto member = directory_.admit({public_key, *keys, from, *entry}, now)) {
    if (*member == nullptr) return;
    (*member)->counters.admit(envelope.counter);
    announce(**member, now);
  } else {
    write_byte(codec_.begin_sealed(Kind::refusal, 0), member.error());
    send_(from, codec_.finish_sealed(keys->sending));
  }
}

void Server::welcome_back(Member& member, const Route& from, const Entry& entry, TimePoint now) {
  const bool moved = from.remote != member.route.remote || entry.local != member.entry.local;
  member.heard_at = now;
  member.route = from;
  member.entry.local = entry.local;
  member.revision = 0;
  if (moved) {
    member.gathering->note_change(member.place);
    announce(member, now);
  } else {
    send_roster(member);
  }
}

void Server::handle_member(const Route& from, Kind kind, Bytes packet, BitReader& in, TimePoint now) {
  const Envelope envelope = Envelope::read(in);
  Member* member = directory_.find(envelope.member);
  if (member == nullptr || member->route.remote != from.remote) return;
  const auto body = codec_.open(member->keys.receiving, packet);
  if (!body || !member->counters.admit(envelope.counter)) return;
  member->heard_at = now;
  if (kind == Kind::forward) {
    forward(*member, *body, now);
  } else if (kind == Kind::leave) {
    directory_.leave(*member, now);
  } else if (kind == Kind::status && member->questions.take(now)) {
    member->revision = static_cast<std::uint32_t>(BitReader(*body).read(32));
    send_roster(*member);
  }
}

void Server::forward(Member& sender, Bytes body, TimePoint now) {
  if (body.size() < 2 || body.size() > 1 + max_packet_bytes || body[0] >= place_count) return;
  const Member* receiver = sender.gathering->members[body[0]];
  if (receiver == nullptr || !are_introduced(sender.place, receiver->place) || !receiver->listens(now)) return;
  const auto cost = static_cast<double>(body.size() + limits::packet_overhead_bytes);
  if (!sender.forwarding.take(now, cost) || !forwarded_.take(now, cost)) return;
  forwarding_until_ = now + forwarding_memory;
  BitWriter& out = codec_.begin_sealed(Kind::forward, receiver->id);
  write_byte(out, sender.place);
  out.write_bytes(body.subspan(1));
  send_(receiver->route, codec_.finish_sealed(receiver->keys.sending));
}

void Server::announce(const Member& member, TimePoint now) {
  send_roster(member);
  for (const Member* other : member.gathering->members) {
    if (other != nullptr && are_introduced(member.place, other->place) && other->listens(now)) send_roster(*other);
  }
}

void Server::send_roster(const Member& member) {
  const Gathering& gathering = *member.gathering;
  std::array<std::size_t, place_count> places{};
  std::size_t count = 0;
  for (std::size_t place = 0; place < place_count; ++place) {
    if (are_introduced(member.place, place) && gathering.changed_on[place] > member.revision) places[count++] = place;
  }
  const auto changed = std::span(places).first(count);
  std::ranges::sort(changed, {}, [&](std::size_t place) { return gathering.changed_on[place]; });
  const bool more = count > max_introductions;
  const bool spectator = is_spectator(member.place);
  const Roster roster{
      .ticket = member.entry.ticket,
      .place = member.place,
      .machines = gathering.machines,
      .present = gathering.present(),
      .players = gathering.players(),
      // Not before all are there, or one who looks in and leaves would have it.
      .player_secret =
          !spectator && gathering.complete() ? codec_.derive(gathering.secret, player_secret_number) : Key{},
      .spectator_secret =
          spectator || member.place == 0 ? codec_.derive(gathering.secret, spectator_secret_number) : Key{},
      .since = member.revision,
      .until = more ? gathering.changed_on[changed[max_introductions - 1]] : gathering.revision,
      .more = more};
  BitWriter& out = codec_.begin_sealed(Kind::roster, member.id);
  roster.write(out);
  for (const std::size_t place : changed.first(std::min(count, max_introductions))) introduce(member, place).write(out);
  send_(member.route, codec_.finish_sealed(member.keys.sending));
}

Introduction Server::introduce(const Member& to, std::size_t place) const {
  const Member* other = to.gathering->members[place];
  if (other == nullptr) return {.place = place};
  const std::uint64_t pair = std::uint64_t{std::min(to.id, other->id)} << 32 | std::max(to.id, other->id);
  Introduction introduction{.place = place,
                            .member = other->id,
                            .players = other->entry.players,
                            .key = codec_.derive(to.gathering->secret, pair)};
  if (!to.entry.direct || !other->entry.direct) return introduction;
  // To anybody else, the server's own loopback address would mean their own machine.
  if (!is_loopback(other->route.remote) || is_loopback(to.route.remote)) introduction.outer = other->route.remote;
  // A local address is only a claim. Passed on freely, it would aim a stranger's pings at any machine.
  if (is_private(other->entry.local) && site_of(other->route.remote) == site_of(to.route.remote))
    introduction.local = other->entry.local;
  return introduction;
}

}  // namespace tickline::rollback::meeting
