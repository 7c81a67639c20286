#include "relay_client/own_inputs.hpp"

#include <cmath>

namespace tickline::relay {
namespace {

/// With no tick from the server for this long, the player's inputs stop too.
constexpr Duration max_unconfirmed = 500ms;
/// In datagrams, an input travels this many times. A later copy would miss its tick anyway.
constexpr TickNumber copies = 4;

}  // namespace

OwnInputs::OwnInputs(Buffer repeat_mask, int tick_rate, const PublicKey& key)
    : mask_(std::move(repeat_mask)),
      tick_rate_(tick_rate),
      key_(key),
      held_(mask_.size()),
      press_(mask_.size()),
      ticks_(static_cast<std::size_t>(input_reach(tick_rate))),
      inputs_(ticks_.size() * mask_.size()) {}

bool OwnInputs::take_press(Bytes controls) {
  for (std::size_t i = 0; i < mask_.size(); ++i) press_[i] = controls[i] & static_cast<std::uint8_t>(~mask_[i]);
  return std::ranges::any_of(press_, [](std::uint8_t byte) { return byte != 0; });
}

void OwnInputs::set_controls(Bytes controls) {
  for (std::size_t i = 0; i < mask_.size(); ++i) held_[i] = controls[i] & mask_[i];
  const bool was_pressing = std::exchange(pressing_, take_press(controls));
  // A button that stays down must not pile up presses on a display that is faster than the game.
  const bool still_waits =
      was_pressing && !presses_.empty() && std::ranges::equal(Bytes(presses_).last(mask_.size()), press_);
  if (pressing_ && !still_waits && presses_.size() < max_waiting_presses * mask_.size())
    presses_.insert(presses_.end(), press_.begin(), press_.end());
}

Result<> OwnInputs::send_command(Bytes bytes, ClientLink& link, TimePoint now) {
  if (bytes.size() > max_command_bytes)
    return fail("too_large", "the command has " + std::to_string(bytes.size()) + " bytes, and the limit is 4,096");
  std::size_t waiting = bytes.size();
  for (const SentCommand& command : commands_) waiting += command.bytes.size();
  if (waiting > max_waiting_command_bytes)
    return fail("too_many_commands", "64 KiB of commands are still waiting for the server; send less, or wait");
  const TickNumber tick = link.seated() ? newest_ + 1 : 0;
  auto sent = link.send_command(write(out_, Command{tick, bytes}), now);
  if (sent) commands_.push_back({tick, {bytes.begin(), bytes.end()}});
  return sent;
}

void OwnInputs::handle_welcome(const Welcome& welcome, Seat seat, bool resumed, const ClientLink& link,
                               TimePoint hello_sent_at) {
  seat_ = seat;
  welcome_tick_ = newest_ = welcome.tick;
  run_start_ = newest_ + 1;
  clock_.emplace(tick_rate_, hello_sent_at, welcome.position);
  // The server has forgotten those.
  std::ranges::replace_if(ticks_, [&](TickNumber tick) { return !resumed || tick > welcome.tick; }, 0);
  if (resumed) return;
  start_after(read_tick_);
  commands_.erase(commands_.begin(), commands_.end() - static_cast<std::ptrdiff_t>(link.waiting_commands()));
  first_command_ = welcome.commands_received;
}

void OwnInputs::start_after(TickNumber tick) {
  read_tick_ = tick;
  checked_from_ = std::max(tick, welcome_tick_) + 1;
}

void OwnInputs::handle_pong(const Pong& pong, TimePoint sent_at) {
  if (clock_) clock_->handle_pong(pong, sent_at);
}

Bytes OwnInputs::input_for(TickNumber tick) const {
  if (ticks_[slot_of(tick)] != tick) return {};
  return Bytes(inputs_).subspan(slot_of(tick) * mask_.size(), mask_.size());
}

void OwnInputs::make_input(TickNumber tick) {
  ticks_[slot_of(tick)] = tick;
  std::uint8_t* input = &inputs_[slot_of(tick) * mask_.size()];
  std::ranges::copy(held_, input);
  if (presses_.empty()) return;
  for (std::size_t i = 0; i < mask_.size(); ++i) input[i] |= presses_[i];
  presses_.erase(presses_.begin(), presses_.begin() + std::ssize(mask_));
}

double OwnInputs::update(const Roster& log, ClientLink& link, TimePoint now) {
  if (!clock_) return 0;
  const double lead = std::min(std::ceil(to_seconds(link.round_trip() + max_unconfirmed) * tick_rate_) + 1,
                               static_cast<double>(ticks_.size() - 1));
  const double position = std::min(clock_->advance(now), static_cast<double>(log.tick()) + lead);
  const auto due = static_cast<TickNumber>(std::floor(position));
  const bool jumped = clock_->poll_jumped();
  // An input never changes once made, so after the clock is set back the next waits for its turn.
  if (!link.seated() || due <= newest_) return position;

  // Ticks that have run get none, but for the last: or a client that is always late would never be heard.
  const TickNumber first = std::max(newest_ + 1, jumped ? due : std::min(log.tick() + 1, due));
  if (first != newest_ + 1) run_start_ = first;
  for (TickNumber tick = first; tick <= due; ++tick) {
    make_input(tick);
    clock_->note_sent(tick);
  }
  newest_ = due;
  send_inputs(link.stream() ? first : std::min(first, std::max({run_start_, log.tick() + 1, due + 1 - copies})), link,
              now);
  return position;
}

void OwnInputs::send_inputs(TickNumber first, ClientLink& link, TimePoint now) {
  while (first <= newest_) {
    packet_.clear();
    TickNumber tick = first;
    for (; tick <= newest_ && packet_.size() + mask_.size() <= max_datagram_piece_bytes; ++tick)
      packet_.insert(packet_.end(), input_for(tick).begin(), input_for(tick).end());
    link.send_unreliable(write(out_, Inputs{first, packet_}), now);
    first = tick;
  }
}

void OwnInputs::fill_in(TickInputs& guess, const Roster& log) const {
  if (!is_seated_in(log) || log.tick() < welcome_tick_) return;
  const auto own = std::ranges::lower_bound(guess.players, seat_, {}, &TickInputs::Player::seat);
  std::ranges::copy(input_for(guess.number),
                    guess.controls.begin() + (own - guess.players.begin()) * std::ssize(mask_));
  TickNumber tick = log.tick() + 1;
  for (std::uint64_t number = std::max(first_command_, log.place(seat_).commands);
       number < first_command_ + commands_.size(); ++number) {
    const SentCommand& command = commands_[static_cast<std::size_t>(number - first_command_)];
    tick = std::max(tick, command.tick);
    if (tick == guess.number) guess.add_command(seat_, command.bytes);
  }
}

bool OwnInputs::check(const Roster& log, const ClientLink& link) {
  read_tick_ = log.tick();
  if (seat_ == Seat::none || log.tick() < checked_from_) return true;
  const auto is_a_double = [&](Seat seat) { return seat != seat_ && log.place(seat).key == key_; };
  if (std::ranges::any_of(log.taken(), is_a_double)) return false;
  if (!is_seated_in(log)) return true;

  const Bytes sent = input_for(log.tick());
  if (log.place(seat_).missing == 0 && !std::ranges::equal(sent, log.controls(seat_))) return false;
  if (log.place(seat_).missing > 0 && !sent.empty()) {
    ++replaced_;
    // A press that missed its tick gets the next, unless the button has been pressed again.
    if (log.tick() > welcome_tick_ && presses_.empty() && take_press(sent)) presses_ = press_;
  }
  if (!check_commands(log)) return false;
  for (; commands_.size() > link.waiting_commands() && first_command_ < log.place(seat_).commands; ++first_command_)
    commands_.pop_front();
  return true;
}

bool OwnInputs::check_commands(const Roster& log) {
  std::uint64_t number = log.place(seat_).commands -
                         static_cast<std::uint64_t>(std::ranges::count(log.commands(), seat_, &LoggedCommand::seat));
  for (const LoggedCommand& command : log.commands()) {
    if (command.seat != seat_) continue;
    if (number < first_command_) {
      // An earlier client left it waiting.
      checked_from_ = log.tick() + 1;
    } else if (number - first_command_ >= commands_.size() ||
               !std::ranges::equal(command.bytes, commands_[static_cast<std::size_t>(number - first_command_)].bytes)) {
      return false;
    }
    ++number;
  }
  return true;
}

}  // namespace tickline::relay
