#pragma once

#include "link/client_link.hpp"
#include "link/clocks.hpp"
#include "log/tick_inputs.hpp"
#include "relay/packets.hpp"

namespace tickline::relay {

/// What this player sends: made in time for its tick, remembered for the prediction, and held against the log.
class OwnInputs {
 public:
  /// Of the bits that are never repeated. Further presses are dropped.
  static constexpr std::size_t max_waiting_presses = 8;

  OwnInputs(Buffer repeat_mask, int tick_rate, const PublicKey& key);

  /// As long as the mask. A press stays until a tick has taken it.
  void set_controls(Bytes controls);
  Result<> send_command(Bytes bytes, ClientLink& link, TimePoint now);

  /// `seat` is `none` for a spectator.
  void handle_welcome(const Welcome& welcome, Seat seat, bool resumed, const ClientLink& link, TimePoint hello_sent_at);
  void handle_pong(const Pong& pong, TimePoint sent_at);
  /// The log is read anew, from the tick after this one. Nothing before that, or the welcome, will be vouched for.
  void start_after(TickNumber tick);

  /// Sends the inputs that are due, and gives the clock. The log has been read past the welcome.
  double update(const Roster& log, ClientLink& link, TimePoint now);
  /// Puts the player's own controls and commands into a guess at a tick that `log` does not yet have.
  void fill_in(TickInputs& guess, const Roster& log) const;
  /// For each tick that is read. False if it has something in this player's name that the player did not send.
  bool check(const Roster& log, const ClientLink& link);

  Seat seat() const { return seat_; }
  bool is_seated_in(const Roster& log) const { return log.has(seat_) && log.place(seat_).key == key_; }
  /// From this tick on, all in the player's name has been checked.
  TickNumber checked_from() const { return checked_from_; }
  std::uint64_t replaced() const { return replaced_; }

 private:
  struct SentCommand {
    TickNumber tick = 0;
    Buffer bytes;
  };

  std::size_t slot_of(TickNumber tick) const { return static_cast<std::size_t>(tick) % ticks_.size(); }
  /// Empty if none was made.
  Bytes input_for(TickNumber tick) const;
  void make_input(TickNumber tick);
  void send_inputs(TickNumber first, ClientLink& link, TimePoint now);
  bool take_press(Bytes controls);
  bool check_commands(const Roster& log);

  Buffer mask_;
  int tick_rate_;
  PublicKey key_;
  Seat seat_ = Seat::none;
  TickNumber welcome_tick_ = 0;
  TickNumber read_tick_ = 0;
  TickNumber checked_from_ = 0;
  std::optional<InputClock> clock_;
  std::uint64_t replaced_ = 0;

  Buffer held_;
  /// Back to back, oldest first, and the one in hand.
  Buffer presses_;
  Buffer press_;
  bool pressing_ = false;

  /// A ring by tick. Those from `run_start_` to `newest_` were all made.
  std::vector<TickNumber> ticks_;
  Buffer inputs_;
  TickNumber run_start_ = 0;
  TickNumber newest_ = 0;

  /// Numbered as the log counts them, and kept until they are durable there.
  std::deque<SentCommand> commands_;
  std::uint64_t first_command_ = 0;
  Buffer packet_;
  BitWriter out_;
};

}  // namespace tickline::relay
