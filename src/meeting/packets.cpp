#include "meeting/packets.hpp"

#include "meeting/ip.hpp"

namespace tickline::rollback::meeting {
namespace {

/// To QUIC this is a long header of a version that doesn't exist. One byte would not do: RFC 9287 lets a QUIC packet
/// start with any.
constexpr std::array<std::uint8_t, 5> mark{0xeb, 'T', 'K', 'L', 'M'};
constexpr unsigned counter_bits = 48;

static_assert(Envelope::end + 1 + max_packet_bytes + PeerCrypto::tag_bytes <= max_datagram_bytes);

void write_address(BitWriter& out, const Address& address) { out.write_bytes(Bytes(address).first(interface_at)); }

Address read_address(BitReader& in) {
  Address address{};
  in.read_into(std::span(address).first(interface_at));
  return address;
}

void write_ticket(BitWriter& out, const Ticket& ticket) {
  out.write(ticket.code, code_bits);
  out.write_bytes(ticket.secret);
}

Ticket read_ticket(BitReader& in) { return {in.read(code_bits), read_array<Tag>(in)}; }

int read_up_to(BitReader& in, std::size_t most) {
  const std::uint64_t value = in.read(8);
  return static_cast<int>(value <= most ? value : in.fail());
}

std::size_t read_place(BitReader& in) { return static_cast<std::size_t>(read_up_to(in, place_count - 1)); }
std::uint32_t read_word(BitReader& in) { return static_cast<std::uint32_t>(in.read(32)); }

}  // namespace

std::optional<Prefix> read_prefix(Bytes packet) {
  if (packet.size() < prefix_bytes || !std::ranges::equal(packet.first(mark.size()), mark)) return std::nullopt;
  return Prefix{packet[mark.size()], static_cast<Kind>(packet[mark.size() + 1])};
}

Envelope Envelope::read(BitReader& in) { return {read_word(in), in.read(counter_bits)}; }

std::optional<Entry> Entry::read(BitReader& in) {
  const Entry entry{.wish = static_cast<Wish>(read_up_to(in, static_cast<std::size_t>(Wish::again))),
                    .ticket = read_ticket(in),
                    .game = read_array<Key>(in),
                    .machines = read_up_to(in, max_players),
                    .players = read_up_to(in, max_players),
                    .direct = read_up_to(in, 1) != 0,
                    .local = read_address(in)};
  const bool plays = entry.wish == Wish::host || entry.wish == Wish::join;
  if (!in.finished() || (plays && entry.players == 0) || (entry.wish == Wish::host && entry.machines < 2))
    return std::nullopt;
  return entry;
}

void Entry::write(BitWriter& out) const {
  write_byte(out, wish);
  write_ticket(out, ticket);
  out.write_bytes(game);
  write_byte(out, machines);
  write_byte(out, players);
  write_byte(out, direct);
  write_address(out, local);
}

Introduction Introduction::read(BitReader& in) {
  return {.place = read_place(in),
          .member = read_word(in),
          .players = read_up_to(in, max_players),
          .key = read_array<Key>(in),
          .outer = read_address(in),
          .local = read_address(in)};
}

void Introduction::write(BitWriter& out) const {
  write_byte(out, place);
  out.write(member, 32);
  write_byte(out, players);
  out.write_bytes(key);
  write_address(out, outer);
  write_address(out, local);
}

Roster Roster::read(BitReader& in) {
  return {.ticket = read_ticket(in),
          .place = read_place(in),
          .machines = read_up_to(in, max_players),
          .present = read_up_to(in, max_players),
          .players = read_up_to(in, max_players),
          .player_secret = read_array<Key>(in),
          .spectator_secret = read_array<Key>(in),
          .since = read_word(in),
          .until = read_word(in),
          .more = read_up_to(in, 1) != 0};
}

void Roster::write(BitWriter& out) const {
  write_ticket(out, ticket);
  write_byte(out, place);
  write_byte(out, machines);
  write_byte(out, present);
  write_byte(out, players);
  out.write_bytes(player_secret);
  out.write_bytes(spectator_secret);
  out.write(since, 32);
  out.write(until, 32);
  write_byte(out, more);
}

BitWriter& Codec::begin(Kind kind) {
  out_.clear();
  out_.write_bytes(mark);
  write_byte(out_, protocol_version);
  write_byte(out_, kind);
  return out_;
}

BitWriter& Codec::begin_sealed(Kind kind, MemberId member, std::initializer_list<Bytes> clear) {
  ++counter_;
  begin(kind).write(member, 32);
  out_.write(counter_, counter_bits);
  for (const Bytes part : clear) out_.write_bytes(part);
  header_bytes_ = out_.bytes().size();
  return out_;
}

std::span<std::uint8_t> Codec::with_room_for_tag() {
  std::ranges::copy(out_.bytes(), finished_.begin());
  return std::span(finished_).first(out_.bytes().size() + PeerCrypto::tag_bytes);
}

Bytes Codec::finish_signed(const Key& key) {
  const auto packet = with_room_for_tag();
  crypto_->sign(key, packet);
  return packet;
}

Bytes Codec::finish_sealed(const Key& key) {
  const auto packet = with_room_for_tag();
  crypto_->seal(key, counter_, packet, header_bytes_);
  return packet;
}

std::optional<Bytes> Codec::open(const Key& key, Bytes packet, std::size_t clear_bytes) {
  const std::size_t header_bytes = Envelope::end + clear_bytes;
  if (packet.size() < header_bytes + PeerCrypto::tag_bytes || packet.size() > opened_.size()) return std::nullopt;
  BitReader in(packet.subspan(prefix_bytes));
  std::ranges::copy(packet, opened_.begin());
  const auto copy = std::span(opened_).first(packet.size());
  if (!crypto_->open(key, Envelope::read(in).counter, copy, header_bytes)) return std::nullopt;
  return copy.subspan(header_bytes, packet.size() - header_bytes - PeerCrypto::tag_bytes);
}

Tag Codec::vouch(const Key& key, const Address& address, std::uint64_t number) const {
  std::array<std::uint8_t, sizeof address + sizeof number + sizeof(Tag)> message{};
  std::ranges::copy(address, message.begin());
  std::memcpy(&message[sizeof address], &number, sizeof number);
  crypto_->sign(key, message);
  Tag tag{};
  std::ranges::copy(std::span(message).last(tag.size()), tag.begin());
  return tag;
}

Key Codec::derive(const Key& key, std::uint64_t number) const {
  std::array<std::uint8_t, sizeof key + sizeof number> message{};
  std::ranges::copy(key, message.begin());
  std::memcpy(&message[sizeof key], &number, sizeof number);
  return crypto_->derive_key(message);
}

bool same_tag(const Tag& a, const Tag& b) {
  int difference = 0;
  for (std::size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

}  // namespace tickline::rollback::meeting
