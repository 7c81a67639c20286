#include "meeting/client.hpp"

#include "rollback/errors.hpp"

namespace tickline::rollback {
namespace {

using namespace meeting;

/// So that a flood can't hold up the game.
constexpr int max_packets_per_call = 4096;
/// `poll` leaves the socket to a session that has read it this lately.
constexpr Duration session_absence = 500ms;

Entry completed(Entry entry, const MeetingConfig& config, const PeerCrypto& crypto, const Address& local) {
  entry.game = crypto.derive_key(as_bytes(config.game));
  if (entry.direct) entry.local = local;
  return entry;
}

}  // namespace

Result<Entry> MeetingClient::make_entry(const MeetingConfig& config, Wish wish, int machines, std::string_view text) {
  if (config.server.empty()) return invalid("server is empty; give a Tickline server's host and port");
  Entry entry{.wish = wish, .machines = machines, .direct = config.direct};
  if (wish == Wish::host || wish == Wish::join) {
    const int others = wish == Wish::host ? std::clamp(machines, 2, max_players) - 1 : 1;
    const Result<> checked =
        all_of({wish == Wish::host ? check_range("machines", machines, 2, max_players) : Result<>{},
                check_range("local_players", config.local_players, 1, max_players - others)});
    if (!checked) return std::unexpected(checked.error());
    entry.players = config.local_players;
  }
  if (wish == Wish::resume) {
    const auto ticket = parse_ticket(text);
    if (!ticket) return invalid("that is not a ticket; give the whole text that Meeting::ticket gave");
    entry.ticket = *ticket;
  } else if (wish != Wish::host) {
    const auto code = parse_code(text);
    if (!code) return invalid(quoted_text(text) + " is not a code; one has eight letters and digits, as in 7KQ2-M9XD");
    entry.ticket.code = *code;
  }
  return entry;
}

MeetingClient::MeetingClient(const MeetingConfig& config, Entry entry, World world)
    : server_name_(config.server),
      clock_(std::move(world.clock)),
      wire_{.socket = std::move(world.socket),
            .codec = Codec(world.crypto),
            .challenge_key = world.crypto->make_key_pair().secret_key,
            .started_at = clock_()},
      link_(wire_, world.server, completed(entry, config, *world.crypto, world.local)),
      now_(wire_.started_at) {}

MeetingClient::~MeetingClient() { link_.leave(); }

// A player is the same after a restart, but a spectator's place may pass to somebody else.
Address MeetingClient::address_of(std::size_t place) const {
  Address address{static_cast<std::uint8_t>(place)};
  if (is_spectator(place)) std::memcpy(&address[1], &paths_[place].peer().member, sizeof(MemberId));
  return address;
}

Result<Address> MeetingClient::resolve(std::string_view text) {
  for (std::size_t place = 0; place < max_players; ++place) {
    if (text == address_text(place)) return address_of(place);
  }
  return invalid(quoted_text(text) + " is not in the meeting; keep the addresses that Meeting::fill gave");
}

Result<> MeetingClient::send(const Address& to, Bytes packet) {
  const std::size_t place = to[0];
  if (place >= place_count || to != address_of(place) || packet.size() > max_packet_bytes) return {};
  if (const auto& direct = paths_[place].direct()) {
    wire_.send(*direct, packet);
  } else {
    link_.forward(place, packet);
  }
  return wire_.health;
}

Result<std::optional<Packet>> MeetingClient::receive() {
  const TimePoint now = clock_();
  session_reads_until_ = now + session_absence;
  return pump(now);
}

Result<> MeetingClient::poll(TimePoint now) {
  // A session's packets are dropped here. Their senders repeat them.
  for (int i = 0; i < max_packets_per_call && now >= session_reads_until_; ++i) {
    const auto packet = pump(now);
    if (!packet) return std::unexpected(packet.error());
    if (!*packet) break;
  }
  return wire_.health;
}

Result<std::optional<Packet>> MeetingClient::pump(TimePoint now) {
  now_ = std::max(now_, now);
  for (int i = 0; i < max_packets_per_call; ++i) {
    auto arrived = wire_.socket->receive();
    if (!arrived) return arrived;
    const std::optional<Packet>& packet = *arrived;
    if (!packet) break;
    if (auto for_session = handle(*packet)) return for_session;
  }
  link_.update(now_);
  for (PeerPath& path : paths_) path.update(wire_, now_);
  return std::nullopt;
}

std::optional<Packet> MeetingClient::handle(const Packet& packet) {
  const auto prefix = read_prefix(packet.bytes);
  if (!prefix) {
    const auto seen_at = [&](const PeerPath& each) { return each.seen_at(packet.from); };
    const auto* path = std::ranges::max_element(paths_, {}, seen_at);
    if (!seen_at(*path)) return std::nullopt;
    return Packet{address_of(path->peer().place), packet.bytes};
  }
  if (prefix->kind == Kind::ping || prefix->kind == Kind::pong) {
    BitReader in(packet.bytes.subspan(prefix_bytes));
    const std::size_t place = in.read(8);
    if (link_.entry().direct && place < place_count)
      paths_[place].handle_probe(wire_, prefix->kind, packet.from, packet.bytes, in, now_);
    return std::nullopt;
  }
  if (packet.from != link_.address()) return std::nullopt;
  const auto forwarded = link_.handle(*prefix, packet.bytes, paths_, now_);
  if (!forwarded || forwarded->empty() || forwarded->front() >= place_count) return std::nullopt;
  return Packet{address_of(forwarded->front()), forwarded->subspan(1)};
}

}  // namespace tickline::rollback
