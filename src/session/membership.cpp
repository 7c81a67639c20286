#include "session/membership.hpp"

#include <ranges>

namespace tickline::rollback {
namespace {

auto below(int count) { return std::views::iota(0, count); }

}  // namespace

Membership::Membership(const Lineup& lineup, const NetworkConfig& network, MatchInputs& inputs, Phase phase)
    : lineup_(&lineup),
      interrupted_after_(network.interrupted_after),
      disconnect_after_(network.disconnect_after),
      inputs_(&inputs),
      may_start_(phase == Phase::waiting),
      own_{.phase = phase},
      contacts_(lineup.peers.size()) {
  list_members();
}

void Membership::list_members() {
  members_.clear();
  for (const int peer : below(lineup_->peer_count())) {
    if (peer != lineup_->self && own_.is_member(peer)) members_.push_back(peer);
  }
}

const Report* Membership::report_of(int peer) const {
  const std::optional<Report>& report = contact(peer).report;
  return report ? &*report : nullptr;
}

bool Membership::cooperates(int peer) const {
  const Report* theirs = report_of(peer);
  const int self = lineup_->self;
  return own_.is_member(peer) && theirs != nullptr && theirs->phase != Phase::outside && theirs->is_member(self) &&
         theirs->stay(self).since == own_.stay(self).since && theirs->stay(peer).since == own_.stay(peer).since;
}

bool Membership::accuses_us(int peer) const {
  const Report* theirs = report_of(peer);
  if (theirs == nullptr || theirs->phase == Phase::outside) return false;
  const Report::Stay& stay = theirs->stay(lineup_->self);
  const FrameNumber since = own_.stay(lineup_->self).since;
  return stay.since > since || (stay.since == since && stay.standing != Standing::member);
}

bool Membership::is_fresh(int peer, TimePoint now) const {
  return contact(peer).answered_at.has_value() &&
         silence_of(peer, now) < std::min(interrupted_after_, disconnect_after_ / 2);
}

void Membership::handle_restart(int peer) {
  Contact& changed = contact(peer);
  const bool was_known = changed.report.has_value();
  changed.report.reset();
  changed.answered_at.reset();
  // The old process may have played, and a new one would not repeat its inputs.
  if (own_.phase == Phase::running || (was_known && snapshot_sender_)) suspect(peer);
}

void Membership::handle_report(int peer, const Report& report, TimePoint now) {
  Contact& sender = contact(peer);
  if (report.phase == Phase::outside && sender.report && report.progress > sender.report->progress)
    sender.helpful_at = now;
  sender.report = report;
}

void Membership::suspect(int peer) {
  if (own_.phase == Phase::outside || peer == lineup_->self || !own_.is_member(peer)) return;
  // Its snapshot may be of frames that the others never confirmed.
  failed_ |= own_.phase == Phase::waiting && snapshot_sender_ == peer;
  own_.stay(peer).standing = Standing::suspected;
  list_members();
  note_ends();
}

void Membership::excuse(Duration stall) {
  for (Contact& each : contacts_) {
    if (each.answered_at) *each.answered_at += stall;
    if (each.helpful_at) *each.helpful_at += stall;
  }
  if (timed_since_) *timed_since_ += stall;
  if (hopeless_since_) *hopeless_since_ += stall;
}

bool Membership::install(const Report& sent, FrameNumber frame, int sender, TimePoint now) {
  const int self = lineup_->self;
  const FrameNumber lead = sent.stay(self).since - frame;
  if (own_.phase != Phase::outside || !sent.is_member(self) || !sent.is_member(sender) || lead < 0 || lead > max_lead)
    return false;
  own_ = {.phase = Phase::waiting};
  inputs_->start_from(frame);
  for (const int peer : below(lineup_->peer_count())) {
    const FrameNumber since = sent.stay(peer).since;
    // Of a leaver whose inputs go past the snapshot, the rest must be fetched like those of any suspect.
    bool complete = sent.stay(peer).standing == Standing::gone;
    for (const int player : lineup_->players_of(peer)) {
      const FrameNumber end = sent.is_member(peer) ? frame : std::min(sent.end(player), frame);
      inputs_->begin_stay(player, since, std::max(since, end));
      complete &= sent.end(player) <= frame;
    }
    own_.stay(peer) = {.standing = sent.is_member(peer) ? Standing::member : Standing::suspected, .since = since};
    if (complete) mark_gone(peer);
    contact(peer).helpful_at = now;
  }
  list_members();
  note_ends();
  snapshot_sender_ = sender;
  snapshot_frame_ = frame;
  timed_since_ = now;
  return true;
}

void Membership::start_over_if_unopposed() {
  // Those who were playing have all been started again too.
  if (!may_start_ || failed_ ||
      std::ranges::any_of(below(lineup_->peer_count()), [&](int peer) { return accuses_us(peer); }))
    return;
  own_ = {.phase = Phase::waiting};
  for (const int player : below(lineup_->player_count())) inputs_->begin_stay(player, 0, 0);
  for (Contact& each : contacts_) each.helpful_at.reset();
  timed_since_.reset();
  list_members();
}

void Membership::note_hope(TimePoint now) {
  const auto could_admit_us = [&](int peer) {
    const Report* theirs = report_of(peer);
    if (theirs == nullptr || theirs->phase != Phase::running || !is_fresh(peer, now)) return false;
    const Report::Stay& stay = theirs->stay(lineup_->self);
    return stay.standing != Standing::gone || stay.welcome;
  };
  if (own_.phase != Phase::outside || std::ranges::any_of(below(lineup_->peer_count()), could_admit_us)) {
    hopeless_since_.reset();
  } else if (!hopeless_since_) {
    hopeless_since_ = now;
  }
}

void Membership::update(TimePoint now) {
  if (own_.phase == Phase::outside) start_over_if_unopposed();
  note_hope(now);
  if (own_.phase == Phase::outside) return;
  if (own_.phase == Phase::waiting && std::ranges::any_of(members_, [&](int peer) { return accuses_us(peer); })) {
    failed_ = snapshot_sender_.has_value();
    own_.phase = Phase::outside;
    return;
  }
  apply_timeouts(now);
  follow_accusations(now);
  note_ends();
  settle_leaves();
  const auto ready = [&](int peer) { return cooperates(peer) && is_fresh(peer, now); };
  if (own_.phase == Phase::waiting && !failed_ && std::ranges::all_of(members_, ready)) own_.phase = Phase::running;
  for (const int peer : below(lineup_->peer_count())) {
    const Report* theirs = report_of(peer);
    own_.stay(peer).welcome = open_ && own_.stay(peer).standing == Standing::gone && theirs != nullptr &&
                              theirs->phase == Phase::outside && is_fresh(peer, now);
  }
  confirm_frames(now);
}

void Membership::apply_timeouts(TimePoint now) {
  const auto runs = [&](int peer) { return cooperates(peer) && report_of(peer)->phase == Phase::running; };
  if (!timed_since_ && (own_.phase == Phase::running || std::ranges::any_of(members_, runs))) timed_since_ = now;
  if (!timed_since_) return;

  const bool all_accuse = std::ranges::all_of(members_, [&](int peer) { return accuses_us(peer); });
  std::array<bool, max_players> lost{};
  bool any_silent = false;
  for (const int peer : members_) {
    std::optional<TimePoint>& helpful_at = contact(peer).helpful_at;
    if (!helpful_at || cooperates(peer)) helpful_at = now;
    // When two lose each other, the lower speaks first, so that the rest don't drop both. For the same reason an
    // accusation is not returned at once.
    const Duration head_start = peer < lineup_->self && members_.size() > 1 ? disconnect_after_ / 8 : Duration{};
    const bool silent = silence_of(peer, now) >= disconnect_after_ + head_start;
    const Duration patience = accuses_us(peer) ? disconnect_after_ / 5 : 2 * disconnect_after_;
    lost[static_cast<std::size_t>(peer)] = silent || all_accuse || now - *helpful_at >= patience;
    any_silent |= silent;
  }
  for (const int peer : below(lineup_->peer_count())) {
    // If several have gone quiet, the fault is likely ours, and one accusation at a time might be believed.
    const bool nearly = any_silent && silence_of(peer, now) >= disconnect_after_ / 2;
    if (peer == lineup_->self || !own_.is_member(peer) || !(nearly || lost[static_cast<std::size_t>(peer)])) continue;
    // A newcomer has no standing to put anyone out.
    failed_ |= own_.phase == Phase::waiting && snapshot_sender_.has_value();
    suspect(peer);
  }
}

void Membership::follow_accusations(TimePoint now) {
  for (const int accuser : below(lineup_->peer_count())) {
    // A machine that hears nobody accuses everybody, so only one that hears us is believed.
    if (!cooperates(accuser) || !is_fresh(accuser, now)) continue;
    const Report& theirs = *report_of(accuser);
    for (const int peer : below(lineup_->peer_count())) {
      if (!theirs.is_member(peer) && theirs.stay(peer).since == own_.stay(peer).since) suspect(peer);
    }
  }
}

void Membership::note_ends() {
  for (const int player : below(lineup_->player_count())) {
    own_.end(player) = own_.is_member(lineup_->peer_of(player)) ? 0 : inputs_->stream(player).end();
  }
}

bool Membership::has_same_ends(const Report& theirs, int peer) const {
  return theirs.stay(peer).since == own_.stay(peer).since && !theirs.is_member(peer) &&
         std::ranges::all_of(lineup_->players_of(peer),
                             [&](int player) { return theirs.end(player) == own_.end(player); });
}

bool Membership::agrees_on_leaves(const Report& theirs) const {
  return std::ranges::all_of(below(lineup_->peer_count()), [&](int peer) {
    if (!own_.is_member(peer)) return has_same_ends(theirs, peer);
    return theirs.is_member(peer) && theirs.stay(peer).since == own_.stay(peer).since;
  });
}

void Membership::settle_leaves() {
  for (const int peer : below(lineup_->peer_count())) {
    if (own_.stay(peer).standing != Standing::suspected) continue;
    const auto agrees = [&](int member) { return cooperates(member) && agrees_on_leaves(*report_of(member)); };
    const auto has_settled = [&](int member) {
      return cooperates(member) && report_of(member)->stay(peer).standing == Standing::gone &&
             has_same_ends(*report_of(member), peer);
    };
    if (std::ranges::all_of(members_, agrees) || std::ranges::any_of(members_, has_settled)) {
      mark_gone(peer);
    } else {
      failed_ |= snapshot_outruns_members(peer);
    }
  }
}

bool Membership::snapshot_outruns_members(int leaver) const {
  return !members_.empty() && std::ranges::any_of(lineup_->players_of(leaver), [&](int player) {
    return std::ranges::all_of(members_, [&](int member) {
      const std::optional<FrameNumber> wanted = wanted_by(member, player);
      return wanted && *wanted < std::min(snapshot_frame_, own_.end(player));
    });
  });
}

void Membership::mark_gone(int peer) {
  own_.stay(peer).standing = Standing::gone;
  for (const int player : lineup_->players_of(peer)) inputs_->end_stay(player);
}

void Membership::confirm_frames(TimePoint now) {
  while (own_.phase == Phase::running && inputs_->confirm_next()) {
    const FrameNumber frame = inputs_->confirmed_end() - 1;
    std::uint16_t mark = 0;
    for (int player = 0; player < lineup_->player_count() && mark == 0; ++player) {
      if (!inputs_->was_absent(player, frame)) mark = inputs_->stream(player).mark(frame);
    }
    if (mark != 0) admit(mark, frame, now);
  }
}

void Membership::admit(std::uint16_t mark, FrameNumber frame, TimePoint now) {
  const int peer = mark & static_cast<int>(low_bits(player_bits));
  const FrameNumber lead = mark >> player_bits;
  // Only the log decides, so that every machine decides alike.
  if (peer >= lineup_->peer_count() || lead > max_lead || own_.stay(peer).since > frame) return;
  if (!std::ranges::all_of(lineup_->players_of(peer), [&](int player) { return inputs_->was_absent(player, frame); }))
    return;
  const FrameNumber since = frame + 1 + lead;
  own_.stay(peer) = {.since = since};
  for (const int player : lineup_->players_of(peer)) inputs_->begin_stay(player, since, since);
  contact(peer).admitted_on = frame + 1;
  contact(peer).helpful_at = now;
  handle_answer(peer, now);
  list_members();
  note_ends();
}

std::optional<int> Membership::candidate() const {
  const auto welcome = [&](int peer) { return own_.stay(peer).welcome; };
  if (!open_ || std::ranges::none_of(below(lineup_->peer_count()), welcome)) return std::nullopt;
  const FrameNumber confirmed = inputs_->confirmed_end();
  if (own_.phase != Phase::running || lowest_member_besides(-1) != lineup_->self || marked_frame_ >= confirmed)
    return std::nullopt;

  // One change at a time: every leave is settled everywhere, and a leaver's own marks have been read.
  for (const int peer : below(lineup_->peer_count())) {
    if (own_.stay(peer).standing == Standing::suspected || own_.stay(peer).since > confirmed) return std::nullopt;
  }
  if (std::ranges::any_of(own_.ends, [&](FrameNumber end) { return end > confirmed; })) return std::nullopt;
  for (const int peer : below(lineup_->peer_count()) | std::views::filter(welcome)) {
    const auto consents = [&](int member) {
      return cooperates(member) && agrees_on_leaves(*report_of(member)) && report_of(member)->stay(peer).welcome;
    };
    if (std::ranges::all_of(members_, consents)) return peer;
  }
  return std::nullopt;
}

std::uint16_t Membership::mark_for(int peer, FrameNumber lead, FrameNumber marked_frame) {
  marked_frame_ = marked_frame;
  return static_cast<std::uint16_t>(std::clamp<FrameNumber>(lead, 1, max_lead) << player_bits | peer);
}

bool Membership::takes_inputs(int sender, int player) const {
  const int owner = lineup_->peer_of(player);
  if (own_.phase != Phase::running || !cooperates(sender)) return false;
  return owner == sender || (own_.stay(owner).standing == Standing::suspected &&
                             report_of(sender)->stay(owner).since == own_.stay(owner).since);
}

std::optional<FrameNumber> Membership::wanted_by(int peer, int player) const {
  const int owner = lineup_->peer_of(player);
  if (own_.is_member(owner) || !cooperates(peer)) return std::nullopt;
  const Report& theirs = *report_of(peer);
  if (theirs.stay(owner).standing != Standing::suspected || theirs.stay(owner).since != own_.stay(owner).since)
    return std::nullopt;
  return theirs.end(player);
}

int Membership::lowest_member_besides(int peer) const {
  int lowest = 0;
  while (lowest < lineup_->peer_count() && (lowest == peer || !own_.is_member(lowest))) ++lowest;
  return lowest;
}

}  // namespace tickline::rollback
