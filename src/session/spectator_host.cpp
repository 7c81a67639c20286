#include "session/spectator_host.hpp"

#include "rollback/errors.hpp"
#include "session/snapshot.hpp"

namespace tickline::rollback {
namespace {

/// A spectator who comes within this time of the start sees the match from there.
constexpr int replayed_seconds = 2;
constexpr FrameNumber max_frames_in_flight = 256;
/// A caller that has not answered by then may have been a recording.
constexpr Duration call_patience = 2s;
/// For all spectators' snapshots together, which share an uplink with the players' inputs.
constexpr double chunks_per_second = 400;
constexpr double chunks_at_once = 24;

}  // namespace

SpectatorHost::SpectatorHost(const P2PConfig& config, const Lineup& lineup, Port& port, const MatchInputs& inputs,
                             EventQueue& events)
    : config_(&config),
      lineup_(&lineup),
      port_(&port),
      inputs_(&inputs),
      events_(&events),
      check_(port.crypto(), port.crypto().derive_key(as_bytes(config.spectator_secret)), from_host,
             lineup.spectator_settings),
      viewers_(lineup.spectators.size()),
      chunk_budget_(chunks_per_second, chunks_at_once, {}) {}

std::optional<std::size_t> SpectatorHost::place_of(const Address& address) const {
  const auto found =
      std::ranges::find_if(viewers_, [&](const auto& viewer) { return viewer && viewer->link.address() == address; });
  if (found == viewers_.end()) return std::nullopt;
  return static_cast<std::size_t>(found - viewers_.begin());
}

std::optional<std::size_t> SpectatorHost::free_place(const Address& address, TimePoint now) const {
  std::optional<std::size_t> best;
  int best_rank = -1;
  for (std::size_t place = 0; place < viewers_.size(); ++place) {
    const Viewer* viewer = viewers_[place].get();
    const bool unanswered = viewer != nullptr && !viewer->link.keyed() && now - viewer->called_at >= call_patience;
    if (lineup_->spectators[place].value_or(address) != address || (viewer != nullptr && !viewer->gone && !unanswered))
      continue;
    // One that is gone may only be paused, so its place goes last.
    const int rank = (lineup_->spectators[place] ? 2 : 0) + (viewer == nullptr || unanswered ? 1 : 0);
    if (rank <= best_rank) continue;
    best = place;
    best_rank = rank;
  }
  return best;
}

void SpectatorHost::handle_hello(const Hello& hello, Bytes packet, const Address& from, TimePoint now) {
  if (viewers_.empty() || !check_.passes(hello, packet, *events_, now)) return;
  std::optional<std::size_t> place = place_of(from);
  if (!place) {
    place = free_place(from, now);
    if (!place) return;
    const Hello ours{.from = from_host, .to = from_spectator, .settings = lineup_->spectator_settings};
    viewers_[*place] = std::make_unique<Viewer>(Viewer{Link(*port_, check_.secret(), ours, from), now});
  }
  Viewer& viewer = *viewers_[*place];
  const Rekey rekey = viewer.dropped ? Rekey::none : viewer.link.handle_hello(hello, from, now);
  if (rekey == Rekey::new_process) viewer = {std::move(viewer.link), now};
  if (rekey != Rekey::same_process) return;
  // It still holds what it has acknowledged, but a snapshot that was on its way is lost.
  viewer.called_at = now;
  viewer.needs_snapshot |= std::exchange(viewer.awaited, std::nullopt).has_value();
}

void SpectatorHost::handle_packet(std::span<std::uint8_t> packet, const Address& from, TimePoint now) {
  const std::optional<std::size_t> place = place_of(from);
  if (!place || viewers_[*place]->dropped) return;
  Viewer& viewer = *viewers_[*place];
  acks_.clear();
  viewer.link.receive(packet, from, 0, now,
                      [&](Item item, BitReader& in, FrameNumber frame) { read_item(*place, item, in, frame, acks_); });
  if (std::ssize(acks_) == lineup_->player_count()) handle_acks(viewer, acks_);
}

void SpectatorHost::read_item(std::size_t place, Item item, BitReader& in, FrameNumber frame,
                              std::vector<FrameNumber>& acks) {
  if (item == Item::ack && in.read(player_bits) == acks.size()) {
    acks.push_back(frame + read_signed(in));
  } else if (item == Item::goodbye) {
    mark_gone(place);
    viewers_[place]->left = true;
  } else {
    in.fail();
  }
}

void SpectatorHost::handle_acks(Viewer& viewer, const std::vector<FrameNumber>& acks) const {
  const auto [least, most] = std::ranges::minmax(acks);
  if (viewer.acked.empty()) {
    const bool late = inputs_->confirmed_end() > FrameNumber{replayed_seconds} * config_->match.frame_rate;
    viewer.needs_snapshot = most > 0 || (late && has_snapshots_);
    viewer.acked = acks;
  } else if (viewer.awaited) {
    if (!viewer.link.bulk_idle() || least != *viewer.awaited || most != least) return;
    viewer.awaited.reset();
    viewer.acked = acks;
  } else if (most <= inputs_->confirmed_end()) {
    std::ranges::transform(viewer.acked, acks, viewer.acked.begin(), std::ranges::max);
  }
}

bool SpectatorHost::can_follow_log(const Viewer& viewer) const {
  const FrameNumber next = std::ranges::min(viewer.acked);
  return !viewer.needs_snapshot && (next == inputs_->confirmed_end() || inputs_->log(0).has(next));
}

bool SpectatorHost::waits_for_state(const Viewer& viewer) const {
  return !viewer.acked.empty() && !viewer.awaited && !can_follow_log(viewer);
}

void SpectatorHost::offer_snapshot(const SavedState& final_state) {
  has_snapshots_ = Snapshot::can_hold(final_state.bytes);
  for (const auto& viewer : viewers_) {
    if (!has_snapshots_ || !viewer || viewer->gone || !waits_for_state(*viewer)) continue;
    viewer->link.send_bulk(Snapshot{.frame = final_state.frame, .state = final_state.bytes}.write());
    viewer->awaited = final_state.frame;
    viewer->needs_snapshot = false;
  }
}

void SpectatorHost::update(TimePoint now) {
  // Half the frame rate is plenty for someone who is not playing, and halves the headers.
  const Duration interval = std::min<Duration>(Duration(1900ms) / config_->match.frame_rate, 50ms);
  for (std::size_t place = 0; place < viewers_.size(); ++place) {
    Viewer* viewer = viewers_[place].get();
    if (viewer == nullptr || viewer->dropped || viewer->left) continue;
    const bool beyond_help = !has_snapshots_ && waits_for_state(*viewer);
    if (beyond_help) {
      mark_gone(place);
    } else {
      announce(place, now);
    }
    if (now - viewer->link.heard_at().value_or(viewer->called_at) >= config_->network.interrupted_after + 1s) continue;
    viewer->link.greet(false, now);
    if (!viewer->link.keyed() || now - viewer->link.sent_at() < interval) continue;
    if (beyond_help) {
      // Until it falls silent, as one goodbye may be lost.
      viewer->link.say_goodbye(inputs_->confirmed_end(), now);
    } else {
      send(*viewer, now);
    }
  }
}

void SpectatorHost::announce(std::size_t place, TimePoint now) {
  Viewer& viewer = *viewers_[place];
  if (!viewer.link.keyed()) return;
  const Duration silence = now - viewer.link.answered_at().value_or(viewer.called_at);
  if (silence >= config_->network.disconnect_after) {
    mark_gone(place);
    return;
  }
  if (std::exchange(viewer.gone, false)) {
    viewer.announcer.note_interrupted(false, 0, [](const Event&) {});
    tell(place, {.kind = EventKind::rejoined, .frame = inputs_->confirmed_end()});
  }
  const auto tell_game = [&](Event event) { tell(place, std::move(event)); };
  viewer.announcer.note_step(1 + (viewer.link.answered_at() ? 1 : 0) + (viewer.acked.empty() ? 0 : 1), tell_game);
  viewer.announcer.note_interrupted(viewer.announcer.synchronized() && silence >= config_->network.interrupted_after,
                                    inputs_->confirmed_end(), tell_game);
}

void SpectatorHost::send(Viewer& viewer, TimePoint now) {
  const FrameNumber confirmed = inputs_->confirmed_end();
  viewer.link.begin(confirmed, now);
  const bool follows = !viewer.acked.empty() && !viewer.awaited && can_follow_log(viewer);
  viewer.link.add(Item::lead).write_flag(follows);
  const int count = lineup_->player_count();
  for (int i = 0; follows && i < count; ++i) {
    // In turns, so that large inputs of the first can't crowd out the rest.
    const auto player = static_cast<int>((viewer.link.burst() + static_cast<std::uint64_t>(i)) % viewer.acked.size());
    const FrameNumber first = viewer.acked[static_cast<std::size_t>(player)];
    viewer.link.add_inputs(player, inputs_->log(player), first,
                           std::min(confirmed, std::ranges::min(viewer.acked) + max_frames_in_flight));
  }
  viewer.link.finish(&chunk_budget_);
}

void SpectatorHost::say_goodbye(TimePoint now) {
  for (std::size_t place = 0; place < viewers_.size(); ++place) {
    if (!stats(place)) continue;
    send(*viewers_[place], now);
    send_away(place, now);
  }
}

Result<> SpectatorHost::drop(std::size_t place, TimePoint now) {
  if (auto known = stats(place); !known) return std::unexpected(known.error());
  send_away(place, now);
  return {};
}

void SpectatorHost::send_away(std::size_t place, TimePoint now) {
  viewers_[place]->link.say_goodbye(inputs_->confirmed_end(), now);
  viewers_[place]->dropped = true;
  mark_gone(place);
}

Result<NetworkStats> SpectatorHost::stats(std::size_t place) const {
  const Viewer* viewer = viewers_[place].get();
  if (viewer == nullptr || !viewer->link.keyed())
    return failure(ErrorKind::not_synchronized, "no spectator has taken that place");
  if (viewer->gone) return failure(ErrorKind::player_disconnected, "that spectator is gone");
  NetworkStats stats = viewer->link.stats();
  if (!viewer->acked.empty())
    stats.send_queue = static_cast<int>(
        std::clamp<FrameNumber>(inputs_->confirmed_end() - std::ranges::min(viewer->acked), 0, 1 << 30));
  return stats;
}

void SpectatorHost::tell(std::size_t place, Event event) const {
  event.handle = lineup_->player_count() + static_cast<int>(place);
  events_->add(std::move(event));
}

void SpectatorHost::mark_gone(std::size_t place) {
  if (!std::exchange(viewers_[place]->gone, true))
    tell(place, {.kind = EventKind::disconnected, .frame = inputs_->confirmed_end()});
}

}  // namespace tickline::rollback
