#pragma once

#include "log/records.hpp"

namespace tickline {

enum class SeatChange : std::uint8_t {
  join,
  leave,
  /// The connection is lost, and the seat kept.
  drop,
  back,
  /// The player now has a client that knows nothing of earlier messages.
  restart,
};

struct SeatEvent {
  Seat seat = Seat::none;
  SeatChange change = SeatChange::join;
  /// Only of a join.
  PublicKey key{};
};

struct LoggedCommand {
  Seat seat = Seat::none;
  Bytes bytes;
};

/// A tick, for the writer.
struct TickDraft {
  /// No seat both joins and leaves.
  std::span<const SeatEvent> events;
  /// By seat. Empty, or past the end, is missing.
  std::span<const Bytes> controls;
  /// From seats that are taken after the events.
  std::span<const LoggedCommand> commands;
};

/// What a log's ticks add up to: who sits where, and with which controls. Each tick is coded against it.
class Roster {
 public:
  struct Place {
    bool taken = false;
    bool connected = false;
    /// A leaver's stays until the next join.
    PublicKey key{};
    /// Of the last join or leave.
    TickNumber since = 0;
    /// Of the join, or of the last restart.
    TickNumber client_since = 0;
    /// Logged since the join.
    std::uint64_t commands = 0;
    /// Ticks in a row with no input, counted only until the controls are all zeros.
    int missing = 0;
  };

  explicit Roster(const LogHeader& header);

  /// The last that was logged.
  TickNumber tick() const { return tick_; }
  /// In order.
  std::span<const Seat> taken() const { return taken_; }
  /// By seat, up to the highest ever taken.
  std::span<const Place> places() const { return places_; }
  bool has(Seat seat) const { return index_of(seat) < places_.size() && places_[index_of(seat)].taken; }
  const Place& place(Seat seat) const { return places_[index_of(seat)]; }
  /// What the seat sent for the last tick, or else the substitute. Zeros for a free one among `places`.
  Bytes controls(Seat seat) const { return Bytes(controls_).subspan(index_of(seat) * mask_.size(), mask_.size()); }
  /// These two are of the last tick. A command's bytes live as long as the draft or the body that they came in.
  std::span<const SeatEvent> events() const { return events_; }
  std::span<const LoggedCommand> commands() const { return commands_; }

  /// These replace what `out` holds with a record's body.
  Bytes write_tick(BitWriter& out, const TickDraft& draft);
  Bytes write_roster(BitWriter& out) const;
  /// After a failure the roster holds nothing useful.
  bool read_tick(Bytes body);
  bool read_roster(Bytes body);

 private:
  std::span<std::uint8_t> own_controls(Seat seat) {
    return std::span(controls_).subspan(index_of(seat) * mask_.size(), mask_.size());
  }
  void start_tick();
  bool apply(const SeatEvent& event);
  void substitute(Seat seat);
  bool read_events_and_commands(BitReader& in);

  Buffer mask_;
  std::size_t capacity_;
  /// For how many ticks missing controls are repeated.
  int patience_;
  TickNumber tick_;
  std::vector<Place> places_;
  std::vector<Seat> taken_;
  Buffer controls_;
  std::vector<SeatEvent> events_;
  std::vector<LoggedCommand> commands_;
};

}  // namespace tickline
