// What a P2PCore sends, and when.

#include <cmath>

#include "session/p2p_core.hpp"
#include "session/snapshot.hpp"

namespace tickline::rollback {
namespace {

/// Even at a low frame rate, or to a machine that is out, so that round trips keep being measured.
constexpr Duration longest_pause = 50ms;
constexpr std::uint64_t bursts_per_lead = 4;

}  // namespace

void P2PCore::send_what_is_due(TimePoint now) {
  for (Peer& peer : peers_) {
    const bool member = membership_.phase() != Phase::outside && membership_.report().is_member(peer.number);
    const bool lost = now - peer.link.heard_at().value_or(now) >= config_.network.disconnect_after;
    peer.link.greet(!peer.link.keyed() || lost, now);
    if (!peer.link.keyed() || (lost && !member)) continue;
    const Duration pause = member ? std::min(pacer_.period() * 3 / 2, longest_pause) : longest_pause;
    if ((member && has_new_input_) || now - peer.link.sent_at() >= pause) send_burst(peer, now);
  }
  has_new_input_ = false;
  spectators_.update(now);
}

void P2PCore::send_burst(Peer& peer, TimePoint now) {
  Link& link = peer.link;
  link.begin(engine_.frame(), now);
  if (peer.reports.acked_version < report_version_) {
    BitWriter& out = link.add(Item::report);
    out.write_varint(report_version_);
    published_.write(out, lineup_);
  }
  if (std::exchange(peer.reports.ack_due, false)) link.add(Item::report_ack).write_varint(peer.reports.heard_version);

  if (membership_.phase() == Phase::running && membership_.cooperates(peer.number)) {
    for (const int player : lineup_.players_of(peer.number)) link.add_ack(player, inputs_.stream(player).end());
    if (const auto lead = peer.exchange.lead.local(); lead && link.burst() % bursts_per_lead == 0) {
      write_signed(link.add(Item::lead), std::llround(*lead * lead_steps_per_frame));
    }
    peer.exchange.desync.write_checksum(link, engine_.frame(), history_);
    add_inputs(peer);
  }
  link.finish();
}

void P2PCore::add_inputs(Peer& peer) {
  Exchange& exchange = peer.exchange;
  const auto count = static_cast<std::uint64_t>(lineup_.player_count());
  const std::uint64_t burst = peer.link.burst();
  const bool backed_up = std::exchange(exchange.backed_up, false);
  for (std::uint64_t i = 0; i < count; ++i) {
    // In turns, so that one player's large inputs can't crowd out the rest.
    const auto index = static_cast<std::size_t>((burst / 2 + i) % count);
    const auto player = static_cast<int>(index);
    const InputStream& stream = inputs_.stream(player);
    if (lineup_.peer_of(player) != lineup_.self) {
      if (const auto wanted = membership_.wanted_by(peer.number, player))
        peer.link.add_inputs(player, stream, *wanted, stream.end());
      continue;
    }
    // When not all that is unacknowledged fits, every other burst starts with what was never sent.
    const FrameNumber first = std::max(exchange.acked[index], backed_up && burst % 2 == 0 ? exchange.unsent[index] : 0);
    const FrameNumber reached = peer.link.add_inputs(player, stream, first, stream.end());
    exchange.unsent[index] = std::max(exchange.unsent[index], reached);
    exchange.backed_up |= reached < stream.end();
  }
}

void P2PCore::offer_snapshot(const SavedState& final_state) {
  for (Peer& peer : peers_) {
    Exchange& exchange = peer.exchange;
    exchange.needs_snapshot &= membership_.report().is_member(peer.number) && !membership_.cooperates(peer.number);
    const bool ours_to_send = exchange.needs_snapshot && membership_.lowest_member_besides(peer.number) == lineup_.self;
    if (!ours_to_send || final_state.frame < membership_.admitted_on(peer.number) ||
        !Snapshot::can_hold(final_state.bytes))
      continue;
    exchange.needs_snapshot = false;
    BitWriter report;
    published_.write(report, lineup_);
    const StateHistory::Entry* entry = history_.find(final_state.frame);
    peer.link.send_bulk(
        Snapshot{final_state.frame, entry != nullptr ? entry->chain_before : 0, report.bytes(), final_state.bytes}
            .write());
  }
}

}  // namespace tickline::rollback
