// What a P2PCore does with the packets that arrive.

#include "session/p2p_core.hpp"
#include "session/snapshot.hpp"

namespace tickline::rollback {

void P2PCore::handle_packet(const Address& from, std::span<std::uint8_t> packet, TimePoint now) {
  if (const auto hello = Hello::read(packet)) {
    handle_hello(*hello, packet, from, now);
    return;
  }
  if (packet[0] == from_spectator) spectators_.handle_packet(packet, from, now);
  Peer* peer = find_peer(packet[0]);
  if (peer == nullptr) return;
  const auto handle = [&](Item item, BitReader& in, FrameNumber frame) { read_item(*peer, item, in, frame, now); };
  if (!peer->link.receive(packet, from, engine_.frame(), now, handle)) return;
  if (const auto& answered_at = peer->link.answered_at()) membership_.handle_answer(peer->number, *answered_at);
  while (const auto message = peer->link.poll_bulk()) handle_bulk(*peer, *message, now);
  if (membership_.phase() == Phase::outside) membership_.note_progress(peer->link.bulk_progress() / chunk_window);
}

void P2PCore::handle_hello(const Hello& hello, Bytes packet, const Address& from, TimePoint now) {
  if (hello.from == from_spectator) {
    spectators_.handle_hello(hello, packet, from, now);
    return;
  }
  Peer* peer = check_.passes(hello, packet, events_, now) ? find_peer(hello.from) : nullptr;
  const Rekey rekey = peer == nullptr ? Rekey::none : peer->link.handle_hello(hello, from, now);
  if (rekey == Rekey::none) return;
  peer->reports = {};
  // One that was on its way is lost.
  peer->exchange.needs_snapshot = peer->exchange.since > 0;
  if (rekey == Rekey::new_process) membership_.handle_restart(peer->number);
}

void P2PCore::read_item(Peer& peer, Item item, BitReader& in, FrameNumber frame, TimePoint now) {
  Exchange& exchange = peer.exchange;
  // Otherwise the packet's frame is of another course of the match, or of none.
  const bool in_step = membership_.phase() == Phase::running && membership_.cooperates(peer.number);
  switch (item) {
    case Item::inputs:
      read_inputs(peer, in, frame);
      break;
    case Item::ack: {
      const auto player = static_cast<int>(in.read(player_bits));
      const FrameNumber end = frame + read_signed(in);
      if (!in.ok() || !in_step || player >= lineup_.player_count() || end > inputs_.stream(player).end()) break;
      exchange.acked[static_cast<std::size_t>(player)] =
          std::max(exchange.acked[static_cast<std::size_t>(player)], end);
      break;
    }
    case Item::lead: {
      const double lead = static_cast<double>(read_signed(in)) / lead_steps_per_frame;
      if (in.ok() && in_step) exchange.lead.set_remote(lead);
      break;
    }
    case Item::checksum:
      exchange.desync.read_checksum(in, frame, in_step);
      break;
    case Item::report:
      read_report(peer, in, now);
      break;
    case Item::report_ack:
      peer.reports.acked_version = std::max(peer.reports.acked_version, in.read_varint(report_version_));
      break;
    case Item::goodbye:
      membership_.handle_restart(peer.number);
      break;
    default:
      in.fail();
  }
  if (!in_step || frame <= exchange.frame) return;
  exchange.frame = frame;
  const double since_advance = std::min(to_seconds(now - advanced_at_) * config_.match.frame_rate, 1.0);
  exchange.lead.add_sample(static_cast<double>(engine_.frame() - 1 - frame) + since_advance);
}

void P2PCore::read_inputs(const Peer& peer, BitReader& in, FrameNumber frame) {
  const auto player = static_cast<int>(in.read(player_bits));
  const FrameNumber first = frame + read_signed(in);
  if (player < lineup_.player_count() && membership_.takes_inputs(peer.number, player)) {
    inputs_.stream(player).read_run(in, first, inputs_.confirmed_end() + InputStream::horizon);
  } else {
    discarded_.read_run(in, first, 0);
  }
}

void P2PCore::read_report(Peer& peer, BitReader& in, TimePoint now) {
  const std::uint64_t version = in.read_varint();
  const Report report = Report::read(in, lineup_);
  if (!in.ok()) return;
  peer.reports.ack_due = true;
  if (version <= peer.reports.heard_version) return;
  peer.reports.heard_version = version;
  membership_.handle_report(peer.number, report, now);
}

void P2PCore::handle_bulk(Peer& peer, Bytes message, TimePoint now) {
  const auto kind = static_cast<BulkKind>(message[0]);
  if (kind == BulkKind::snapshot) take_snapshot(peer, message.subspan(1), now);
  if (kind == BulkKind::checksums && membership_.cooperates(peer.number))
    peer.exchange.desync.handle_checksums(message.subspan(1), peer.link, history_, now);
  if (kind == BulkKind::state) peer.exchange.desync.handle_state(message.subspan(1), config_.describe_difference);
}

void P2PCore::take_snapshot(const Peer& sender, Bytes message, TimePoint now) {
  const auto snapshot = Snapshot::read(message);
  if (!snapshot || (config_.sparse_saving && snapshot->frame % sparse_interval != 0)) return;
  BitReader in(snapshot->report);
  const Report report = Report::read(in, lineup_);
  if (!in.ok() || !membership_.install(report, snapshot->frame, sender.number, now)) return;
  engine_.start_from(snapshot->frame, snapshot->state);
  history_.start_from(snapshot->chain);
  for (Peer& peer : peers_) {
    peer.exchange = {.since = report.stay(peer.number).since, .frame = snapshot->frame};
    peer.exchange.acked.fill(report.stay(lineup_.self).since);
  }
}

void P2PCore::follow_membership() {
  const Report& own = membership_.report();
  if (own == published_) return;
  published_ = own;
  ++report_version_;
  for (Peer& peer : peers_) {
    const FrameNumber since = own.stay(peer.number).since;
    if (since == peer.exchange.since) continue;
    const FrameNumber admitted_on = membership_.admitted_on(peer.number);
    peer.exchange = {.since = since, .frame = admitted_on, .needs_snapshot = true};
    peer.exchange.acked.fill(std::max(admitted_on, own.stay(lineup_.self).since));
    for (const int player : lineup_.players_of(peer.number))
      events_.add({.kind = EventKind::rejoined, .handle = player, .frame = since});
  }
}

}  // namespace tickline::rollback
