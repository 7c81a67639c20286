#include "meeting/server_link.hpp"

namespace tickline::rollback::meeting {
namespace {

constexpr Duration retry_interval = 200ms;
constexpr Duration gathering_interval = 250ms;
constexpr Duration playing_interval = 1s;
constexpr int tries_before_knocking = 3;
constexpr int tries_before_giving_up = 25;
constexpr int leave_copies = 3;

MeetingFailure read_failure(BitReader& in) {
  const int number = read_byte(in);
  const bool known = number > 0 && number <= static_cast<int>(MeetingFailure::closed);
  return known ? static_cast<MeetingFailure>(number) : MeetingFailure::other_version;
}

}  // namespace

ServerLink::ServerLink(Wire& wire, const Address& server, const Entry& entry)
    : wire_(wire), server_(server), entry_(entry), key_pair_(wire.codec.crypto().make_key_pair()) {}

std::optional<Bytes> ServerLink::handle(const Prefix& prefix, Bytes packet, Paths& paths, TimePoint now) {
  if (failure_ != MeetingFailure::none) return std::nullopt;
  BitReader in(packet.subspan(prefix_bytes));
  if (prefix.kind == Kind::decline || prefix.kind == Kind::cookie) {
    if (!knocking_ || read_array<Key>(in) != key_pair_.public_key) return std::nullopt;
    if (prefix.kind == Kind::decline) failure_ = read_failure(in);
    if (prefix.kind == Kind::cookie && prefix.version == protocol_version) handle_cookie(in);
    return std::nullopt;
  }
  const auto body = keys_ ? wire_.codec.open(keys_->receiving, packet) : std::nullopt;
  if (!body || prefix.kind == Kind::forward) return body;
  const Envelope envelope = Envelope::read(in);
  if (envelope.counter <= newest_counter_) return std::nullopt;
  newest_counter_ = envelope.counter;
  BitReader message(*body);
  if (prefix.kind == Kind::refusal) failure_ = read_failure(message);
  if (prefix.kind == Kind::roster) handle_roster(envelope.member, message, paths, now);
  return std::nullopt;
}

void ServerLink::handle_cookie(BitReader& in) {
  const auto server_key = read_array<Key>(in);
  const auto cookie = read_array<Tag>(in);
  if (!in.finished()) return;
  if (server_key != server_key_) {
    if (admitted()) {
      // The server has restarted.
      failure_ = MeetingFailure::closed;
      return;
    }
    server_key_ = server_key;
    keys_ = wire_.codec.crypto().agree(key_pair_, server_key, {});
  }
  knocking_ = false;
  entry_.write(wire_.codec.begin_sealed(Kind::enter, id_, {key_pair_.public_key, cookie}));
  send_sealed();
}

void ServerLink::handle_roster(MemberId id, BitReader& in, Paths& paths, TimePoint now) {
  const Roster roster = Roster::read(in);
  if (!in.ok() || roster.since > roster_.until) return;
  while (in.bits_left() > 0) {
    const Introduction introduction = Introduction::read(in);
    if (!in.ok()) return;
    paths[introduction.place].introduce(introduction, now);
  }
  id_ = id;
  roster_ = roster;
  wire_.place = roster.place;
  entry_.wish = Wish::again;
  ready_ = ready_ || (roster.present == roster.machines && !roster.more);
  unanswered_ = 0;
  knocking_ = false;
  // From the last question and not from now, or a stream of news would keep us silent until the server dropped us.
  ask_at_ = roster.more ? now : asked_at_ + (ready_ ? playing_interval : gathering_interval);
}

void ServerLink::update(TimePoint now) {
  if (failure_ != MeetingFailure::none || now < ask_at_) return;
  const bool hopeless = unanswered_ >= tries_before_giving_up;
  // A match goes on without the server, which may yet come back.
  if (hopeless && !ready_) {
    failure_ = MeetingFailure::unreachable;
    return;
  }
  if (admitted()) send_status();
  if (!admitted() || unanswered_ >= tries_before_knocking) knock();
  if (!hopeless) ++unanswered_;
  asked_at_ = now;
  ask_at_ = now + (hopeless ? playing_interval : retry_interval);
}

void ServerLink::knock() {
  knocking_ = true;
  BitWriter& out = wire_.codec.begin(Kind::knock);
  out.write_bytes(key_pair_.public_key);
  while (out.bytes().size() < knock_bytes) write_byte(out, 0);
  wire_.send(server_, out.bytes());
}

void ServerLink::send_status() {
  wire_.codec.begin_sealed(Kind::status, id_).write(roster_.until, 32);
  send_sealed();
}

void ServerLink::forward(std::size_t place, Bytes packet) {
  if (!admitted() || failure_ != MeetingFailure::none) return;
  BitWriter& out = wire_.codec.begin_sealed(Kind::forward, id_);
  write_byte(out, place);
  out.write_bytes(packet);
  send_sealed();
}

void ServerLink::leave() {
  for (int i = 0; admitted() && i < leave_copies; ++i) {
    wire_.codec.begin_sealed(Kind::leave, id_);
    send_sealed();
  }
}

void ServerLink::send_sealed() {
  if (keys_) wire_.send(server_, wire_.codec.finish_sealed(keys_->sending));
}

}  // namespace tickline::rollback::meeting
