#pragma once

#include "base/time.hpp"
#include "session/match_inputs.hpp"
#include "session/report.hpp"

namespace tickline::rollback {

/// Keeps the machines of a match agreed on who is in it on each frame, with no leader.
///
/// Leaving. A machine that suspects another stops taking its packets, and says so; the rest follow. They pass the
/// leaver's inputs among themselves, and once all report the same count, none can ever have more. That count is then
/// where it leaves, so a frame that any of them has confirmed stays confirmed.
///
/// Coming back. When every member can reach the newcomer, the lowest marks one of its own inputs. Inputs are agreed
/// anyway, so all admit it as they confirm that frame. The newcomer takes no input until every member counts it in,
/// or it might bring in inputs of a leaver whose count is already settled.
class Membership {
 public:
  /// The most frames from a mark to the newcomer's first.
  static constexpr FrameNumber max_lead = 360;

  /// Both references outlive it. With `Phase::outside`, it never starts a match of its own.
  Membership(const Lineup& lineup, const NetworkConfig& network, MatchInputs& inputs, Phase phase);

  /// The process that we knew on that machine has ended.
  void handle_restart(int peer);
  /// A round trip to the machine was completed.
  void handle_answer(int peer, TimePoint at) {
    contact(peer).answered_at = std::max(contact(peer).answered_at.value_or(at), at);
  }
  void handle_report(int peer, const Report& report, TimePoint now);
  void suspect(int peer);
  /// This process was stopped for so long, which says nothing of the others.
  void excuse(Duration stall);
  void note_progress(std::uint64_t progress) { own_.progress = std::max(own_.progress, progress); }
  /// Whether those who are gone may come back.
  void set_open(bool open) { open_ = open; }
  /// Takes up a snapshot of `frame`, and its sender's report. False if that doesn't let this machine in.
  bool install(const Report& sent, FrameNumber frame, int sender, TimePoint now);

  /// Applies timeouts and the others' reports, and confirms frames.
  void update(TimePoint now);
  void confirm_frames(TimePoint now);
  /// A machine that this one should now let in, by putting `mark_for` it on its next input.
  std::optional<int> candidate() const;
  std::uint16_t mark_for(int peer, FrameNumber lead, FrameNumber marked_frame);

  const Report& report() const { return own_; }
  Phase phase() const { return own_.phase; }
  /// A snapshot turned out to be of no use. Start again, with new keys.
  bool failed() const { return failed_; }
  /// This machine is outside, and for `disconnect_after` nobody has answered who could let it in.
  bool is_stranded(TimePoint now) const { return now - hopeless_since_.value_or(now) >= disconnect_after_; }
  /// For starting again after that. A game that has run frames can't go back to the first.
  Phase first_phase() const { return may_start_ && own_.phase != Phase::running ? Phase::waiting : Phase::outside; }
  /// Null before its first.
  const Report* report_of(int peer) const;
  /// It is a member, and counts this machine as one.
  bool cooperates(int peer) const;
  /// It has put this machine out.
  bool accuses_us(int peer) const;
  Duration silence_of(int peer, TimePoint now) const {
    return now - contact(peer).answered_at.value_or(timed_since_.value_or(now));
  }
  /// Whether inputs of `player` may be taken from `sender`.
  bool takes_inputs(int sender, int player) const;
  /// The first of a leaver's frames that `peer` needs from us, if it has said.
  std::optional<FrameNumber> wanted_by(int peer, int player) const;
  /// The first frame after the one on which the machine was let in.
  FrameNumber admitted_on(int peer) const { return contact(peer).admitted_on; }
  /// The lowest member but for `peer`.
  int lowest_member_besides(int peer) const;

 private:
  struct Contact {
    std::optional<Report> report;
    std::optional<TimePoint> answered_at;
    /// When it last cooperated, or gave a reason to wait for that.
    std::optional<TimePoint> helpful_at;
    FrameNumber admitted_on = 0;
  };

  Contact& contact(int peer) { return contacts_[static_cast<std::size_t>(peer)]; }
  const Contact& contact(int peer) const { return contacts_[static_cast<std::size_t>(peer)]; }
  bool is_fresh(int peer, TimePoint now) const;

  void start_over_if_unopposed();
  void note_hope(TimePoint now);
  void apply_timeouts(TimePoint now);
  void follow_accusations(TimePoint now);
  void note_ends();
  void settle_leaves();
  /// Our snapshot was made with inputs of the leaver that no member has, so their count can never reach ours.
  bool snapshot_outruns_members(int leaver) const;
  bool agrees_on_leaves(const Report& theirs) const;
  bool has_same_ends(const Report& theirs, int peer) const;
  void mark_gone(int peer);
  void admit(std::uint16_t mark, FrameNumber frame, TimePoint now);
  void list_members();

  const Lineup* lineup_;
  Duration interrupted_after_;
  Duration disconnect_after_;
  MatchInputs* inputs_;
  bool may_start_;
  bool open_ = false;
  Report own_;
  std::vector<Contact> contacts_;
  /// The other machines that are members, in order.
  std::vector<int> members_;
  /// Nobody is timed out until the match has started somewhere.
  std::optional<TimePoint> timed_since_;
  std::optional<TimePoint> hopeless_since_;
  std::optional<int> snapshot_sender_;
  /// This machine has no inputs from before it.
  FrameNumber snapshot_frame_ = 0;
  bool failed_ = false;
  FrameNumber marked_frame_ = -1;
};

}  // namespace tickline::rollback
