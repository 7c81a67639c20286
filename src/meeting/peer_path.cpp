#include "meeting/peer_path.hpp"

#include <utility>

#include "meeting/ip.hpp"

namespace tickline::rollback::meeting {
namespace {

constexpr Duration eager_interval = 100ms;
constexpr Duration eager_time = 3s;
constexpr Duration patient_interval = 2s;
constexpr Duration healthy_interval = 250ms;
/// Several more tries fit between doubt and giving up, so that loss alone seldom moves a path.
constexpr Duration doubt_after = 300ms;
constexpr Duration doubting_interval = 40ms;
/// Before a session's default `interrupted_after`.
constexpr Duration dead_after = 600ms;
constexpr std::uint64_t max_pong_age_ms = 2000;
constexpr unsigned stamp_bits = 40;

std::uint64_t stamp_of(const Wire& wire, TimePoint now) {
  return 1 + static_cast<std::uint64_t>((now - wire.started_at) / 1ms);
}

}  // namespace

void PeerPath::introduce(const Introduction& introduction, TimePoint now) {
  if (introduction.key != peer_.key) *this = {};
  if (introduction.outer != peer_.outer || introduction.local != peer_.local) searching_since_ = now;
  peer_ = introduction;
}

void PeerPath::handle_probe(Wire& wire, Kind kind, const Address& from, Bytes packet, BitReader& in, TimePoint now) {
  const std::uint64_t stamp = in.read(stamp_bits);
  const auto challenge = read_array<Tag>(in);
  in.read_bytes(PeerCrypto::tag_bytes);
  if (!in.finished() || peer_.member == 0 || !wire.codec.crypto().verify(peer_.key, packet)) return;
  if (kind == Kind::ping) {
    // Of the pings that left together only the first is answered, and a recording never.
    if (stamp <= newest_ping_) return;
    newest_ping_ = stamp;
    pinged_from_ = from;
    ping_came_at_ = now;
    owes_ping_ = true;
    send_probe(wire, Kind::pong, from, stamp, challenge);
  } else if (stamp > newest_pong_ && stamp_of(wire, now) - stamp <= max_pong_age_ms && direct_.value_or(from) == from &&
             same_tag(challenge, wire.codec.vouch(wire.challenge_key, from, stamp))) {
    newest_pong_ = stamp;
    direct_ = from;
    answered_at_ = now;
  }
}

std::optional<TimePoint> PeerPath::seen_at(const Address& address) const {
  if (address == direct_) return answered_at_;
  if (address == pinged_from_) return ping_came_at_;
  return std::nullopt;
}

Duration PeerPath::ping_interval(TimePoint now) const {
  if (direct_) return now - answered_at_ < doubt_after ? healthy_interval : doubting_interval;
  return owes_ping_ || now - searching_since_ < eager_time ? eager_interval : patient_interval;
}

void PeerPath::update(Wire& wire, TimePoint now) {
  if (direct_ && now - answered_at_ >= dead_after) {
    direct_.reset();
    searching_since_ = now;
  }
  if (peer_.member == 0 || now - pinged_at_ < ping_interval(now)) return;
  pinged_at_ = now;
  const bool owed = std::exchange(owes_ping_, false);
  if (direct_) {
    ping(wire, *direct_, now);
    return;
  }
  ping(wire, peer_.local, now);
  if (peer_.outer != peer_.local) ping(wire, peer_.outer, now);
  // Its source may be forged, so it gets one ping for each of its own.
  if (owed && pinged_from_ && pinged_from_ != peer_.local && pinged_from_ != peer_.outer)
    ping(wire, *pinged_from_, now);
}

void PeerPath::ping(Wire& wire, const Address& to, TimePoint now) const {
  if (port_of(to) == 0) return;
  const std::uint64_t stamp = stamp_of(wire, now);
  send_probe(wire, Kind::ping, to, stamp, wire.codec.vouch(wire.challenge_key, to, stamp));
}

void PeerPath::send_probe(Wire& wire, Kind kind, const Address& to, std::uint64_t stamp, const Tag& challenge) const {
  BitWriter& out = wire.codec.begin(kind);
  write_byte(out, wire.place);
  out.write(stamp, stamp_bits);
  out.write_bytes(challenge);
  wire.send(to, wire.codec.finish_signed(peer_.key));
}

}  // namespace tickline::rollback::meeting
