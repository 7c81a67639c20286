#include "log/roster.hpp"

#include <cstdlib>

namespace tickline {
namespace {

/// In a tick's type byte: events and commands come before the controls.
constexpr std::uint8_t eventful_flag = 0x80;
constexpr std::size_t max_events = 4 * max_log_seats;
constexpr std::size_t max_commands = 1 << 20;

/// Changed controls go in groups of this many bytes, each whole or as a mask and the bytes that differ.
constexpr std::size_t group_bytes = 32;

void write_changes(BitWriter& out, Bytes before, Bytes now) {
  for (std::size_t start = 0; start < now.size(); start += group_bytes) {
    const auto size = static_cast<unsigned>(std::min(group_bytes, now.size() - start));
    std::uint64_t mask = 0;
    for (unsigned i = 0; i < size; ++i) mask |= std::uint64_t{before[start + i] != now[start + i] ? 1U : 0U} << i;
    const bool whole = size + 8 * static_cast<unsigned>(std::popcount(mask)) >= 8 * size;
    out.write_flag(whole);
    if (whole) mask = low_bits(size);
    if (!whole) out.write(mask, size);
    for (; mask != 0; mask &= mask - 1) out.write(now[start + static_cast<std::size_t>(std::countr_zero(mask))], 8);
  }
}

// On a copy of the reader, which stays in registers although a byte may alias anything.
BitReader read_changes(BitReader in, std::span<std::uint8_t> controls) {
  for (std::size_t start = 0; start < controls.size(); start += group_bytes) {
    const auto size = static_cast<unsigned>(std::min(group_bytes, controls.size() - start));
    for (std::uint64_t mask = in.read_flag() ? low_bits(size) : in.read(size); mask != 0; mask &= mask - 1)
      controls[start + static_cast<std::size_t>(std::countr_zero(mask))] = static_cast<std::uint8_t>(in.read(8));
  }
  return in;
}

}  // namespace

Roster::Roster(const LogHeader& header)
    : mask_(header.repeat_mask),
      capacity_(static_cast<std::size_t>(header.capacity)),
      patience_(std::max(1, header.tick_rate / 4)),
      tick_(header.first_tick - 1) {}

void Roster::start_tick() {
  ++tick_;
  events_.clear();
  commands_.clear();
}

bool Roster::apply(const SeatEvent& event) {
  const std::size_t index = index_of(event.seat);
  if (index >= capacity_ || has(event.seat) == (event.change == SeatChange::join)) return false;
  places_.resize(std::max(places_.size(), index + 1));
  controls_.resize(places_.size() * mask_.size());
  Place& place = places_[index];
  if (event.change == SeatChange::join || event.change == SeatChange::leave) {
    if (place.since == tick_) return false;
    const bool joins = event.change == SeatChange::join;
    place = {.taken = joins,
             .connected = joins,
             .key = joins ? event.key : place.key,
             .since = tick_,
             .client_since = tick_};
    std::ranges::fill(own_controls(event.seat), 0);
    const auto position = std::ranges::lower_bound(taken_, event.seat);
    if (joins) taken_.insert(position, event.seat);
    if (!joins) taken_.erase(position);
  } else if (event.change == SeatChange::restart) {
    place.client_since = tick_;
  } else {
    place.connected = event.change == SeatChange::back;
  }
  events_.push_back(event);
  return true;
}

void Roster::substitute(Seat seat) {
  int& missing = places_[index_of(seat)].missing;
  missing = std::min(missing, patience_) + 1;
  const std::span<std::uint8_t> controls = own_controls(seat);
  for (std::size_t i = 0; i < controls.size(); ++i) controls[i] &= missing > patience_ ? std::uint8_t{0} : mask_[i];
}

Bytes Roster::write_tick(BitWriter& out, const TickDraft& draft) {
  start_tick();
  const bool eventful = !draft.events.empty() || !draft.commands.empty();
  out.clear();
  out.write(static_cast<std::uint8_t>(RecordType::tick) | (eventful ? eventful_flag : 0U), 8);
  if (eventful) out.write_varint(draft.events.size());
  for (const SeatEvent& event : draft.events) {
    // A log that its own reader refuses would lose the match.
    if (!apply(event)) std::abort();
    out.write_varint(index_of(event.seat));
    out.write_varint(static_cast<std::uint8_t>(event.change));
    if (event.change == SeatChange::join) out.write_bytes(event.key);
  }
  if (eventful) out.write_varint(draft.commands.size());
  for (const LoggedCommand& command : draft.commands) {
    if (!has(command.seat) || command.bytes.size() > max_log_command_bytes) std::abort();
    ++places_[index_of(command.seat)].commands;
    commands_.push_back(command);
    out.write_varint(index_of(command.seat));
    out.write_sized(command.bytes);
  }
  for (const Seat seat : taken_) {
    const Bytes sent = index_of(seat) < draft.controls.size() ? draft.controls[index_of(seat)] : Bytes{};
    if (sent.empty()) {
      out.write(0b11, 2);
      substitute(seat);
      continue;
    }
    if (sent.size() != mask_.size()) std::abort();
    places_[index_of(seat)].missing = 0;
    const bool changed = !std::ranges::equal(sent, controls(seat));
    out.write_flag(changed);
    if (!changed) continue;
    out.write_flag(false);
    write_changes(out, controls(seat), sent);
    std::ranges::copy(sent, own_controls(seat).begin());
  }
  return out.bytes();
}

bool Roster::read_events_and_commands(BitReader& in) {
  for (std::uint64_t left = in.read_varint(max_events); left > 0; --left) {
    SeatEvent event;
    event.seat = static_cast<Seat>(in.read_varint(max_log_seats));
    event.change = static_cast<SeatChange>(in.read_varint(static_cast<std::uint8_t>(SeatChange::restart)));
    if (event.change == SeatChange::join) in.read_into(event.key);
    if (!in.ok() || !apply(event)) return false;
  }
  for (std::uint64_t left = in.read_varint(max_commands); left > 0; --left) {
    const auto seat = static_cast<Seat>(in.read_varint(max_log_seats));
    const Bytes bytes = in.read_sized(max_log_command_bytes);
    if (!in.ok() || !has(seat)) return false;
    ++places_[index_of(seat)].commands;
    commands_.push_back({seat, bytes});
  }
  return true;
}

bool Roster::read_tick(Bytes body) {
  start_tick();
  BitReader in(body);
  if ((in.read(8) & eventful_flag) != 0 && !read_events_and_commands(in)) return false;
  for (const Seat seat : taken_) {
    const bool differs = in.read_flag();
    if (differs && in.read_flag()) {
      substitute(seat);
      continue;
    }
    places_[index_of(seat)].missing = 0;
    if (differs) in = read_changes(in, own_controls(seat));
  }
  return in.finished();
}

Bytes Roster::write_roster(BitWriter& out) const {
  out.clear();
  out.write(static_cast<std::uint8_t>(RecordType::roster), 8);
  out.write_varint(static_cast<std::uint64_t>(tick_));
  out.write_varint(taken_.size());
  for (const Seat seat : taken_) {
    out.write_varint(index_of(seat));
    out.write_bytes(place(seat).key);
    out.write_varint(place(seat).connected ? 1 : 0);
    out.write_varint(static_cast<std::uint64_t>(place(seat).since));
    out.write_varint(static_cast<std::uint64_t>(place(seat).client_since));
    out.write_varint(place(seat).commands);
    out.write_varint(static_cast<std::uint64_t>(place(seat).missing));
    out.write_bytes(controls(seat));
  }
  return out.bytes();
}

bool Roster::read_roster(Bytes body) {
  BitReader in(body.subspan(1));
  tick_ = static_cast<TickNumber>(in.read_varint(max_log_tick));
  places_.clear();
  taken_.clear();
  controls_.clear();
  for (std::uint64_t left = in.read_varint(capacity_); left > 0; --left) {
    SeatEvent join{static_cast<Seat>(in.read_varint(max_log_seats))};
    in.read_into(join.key);
    if (!in.ok() || !apply(join)) return false;
    Place& place = places_[index_of(join.seat)];
    place.connected = in.read_varint(1) != 0;
    place.since = static_cast<TickNumber>(in.read_varint(static_cast<std::uint64_t>(tick_)));
    place.client_since = static_cast<TickNumber>(in.read_varint(static_cast<std::uint64_t>(tick_)));
    place.commands = in.read_varint();
    place.missing = static_cast<int>(in.read_varint(static_cast<std::uint64_t>(patience_) + 1));
    in.read_into(own_controls(join.seat));
  }
  events_.clear();
  commands_.clear();
  return in.finished();
}

}  // namespace tickline
