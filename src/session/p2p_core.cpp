#include "session/p2p_core.hpp"

#include <cmath>

#include "rollback/errors.hpp"
#include "session/snapshot.hpp"

namespace tickline::rollback {
namespace {

constexpr double least_recommended_frames = 2;

std::string handle_text(int handle) { return "handle " + std::to_string(handle); }

}  // namespace

Result<P2PSession> P2PCore::create(P2PConfig config, std::shared_ptr<PeerCrypto> crypto) {
  auto lineup = Lineup::from(config, *config.network.transport);
  if (!lineup) return std::unexpected(lineup.error());
  return P2PSession(
      std::make_unique<P2PCore>(std::move(config), *std::move(lineup), std::move(crypto), Phase::waiting));
}

P2PCore::P2PCore(P2PConfig config, Lineup lineup, std::shared_ptr<PeerCrypto> crypto, Phase phase)
    : config_(std::move(config)),
      lineup_(std::move(lineup)),
      crypto_(std::move(crypto)),
      port_(config_.network.transport, crypto_),
      check_(*crypto_, crypto_->derive_key(as_bytes(config_.secret)), static_cast<std::uint8_t>(lineup_.self),
             lineup_.settings),
      inputs_(lineup_.player_count(), config_.match.input_bytes,
              lineup_.spectators.empty() ? InputStream::usual_capacity : SpectatorHost::logged_frames,
              config_.predictor),
      membership_(lineup_, config_.network, inputs_, phase),
      engine_({.players = lineup_.player_count(),
               .input_bytes = config_.match.input_bytes,
               .window = config_.prediction_window,
               .save_interval = config_.sparse_saving ? sparse_interval : 1,
               .max_steps = catch_up_speed}),
      history_(static_cast<bool>(config_.describe_difference)),
      pacer_(config_.match.frame_rate),
      spectators_(config_, lineup_, port_, inputs_, events_),
      published_(membership_.report()),
      discarded_(config_.match.input_bytes, 1) {
  for (const int handle : lineup_.players_of(lineup_.self)) {
    locals_.emplace_back(handle, config_.players[static_cast<std::size_t>(handle)].input_delay,
                         config_.match.input_bytes);
  }
  for (int number = 0; number < lineup_.peer_count(); ++number) {
    if (number == lineup_.self) continue;
    const Hello hello{.from = static_cast<std::uint8_t>(lineup_.self),
                      .to = static_cast<std::uint8_t>(number),
                      .settings = lineup_.settings};
    peers_.push_back(
        {number, Link(port_, check_.secret(), hello, lineup_.peers[static_cast<std::size_t>(number)].address)});
  }
}

P2PCore::~P2PCore() {
  spectators_.say_goodbye(polled_at_);
  for (Peer& peer : peers_) {
    // With the last inputs, so that the others can finish the frames that ran here.
    if (membership_.cooperates(peer.number)) send_burst(peer, polled_at_);
    peer.link.say_goodbye(engine_.frame(), polled_at_);
  }
}

std::unique_ptr<P2PCore> P2PCore::restart(Phase phase) {
  Lineup lineup = lineup_;
  for (const Peer& peer : peers_) lineup.peers[static_cast<std::size_t>(peer.number)].address = peer.link.address();
  auto fresh = std::make_unique<P2PCore>(config_, std::move(lineup), crypto_, phase);
  fresh->state_ = State::synchronizing;
  fresh->polled_at_ = polled_at_;
  fresh->events_ = std::exchange(events_, {});
  if (phase == Phase::outside) {
    // The engine goes along for its open effects, which the game must hear the end of.
    std::swap(fresh->engine_, engine_);
    fresh->engine_.start_from(0, {});
  }
  spectators_.forget();
  return fresh;
}

Result<> P2PCore::poll(TimePoint now) {
  if (state_ == State::initializing) {
    state_ = State::synchronizing;
    polled_at_ = now;
  }
  if (const Duration stall = own_stall(std::exchange(polled_at_, now), now, pacer_.period()); stall > Duration{})
    membership_.excuse(stall);
  port_.receive([&](const Address& from, std::span<std::uint8_t> packet) { handle_packet(from, packet, now); });
  membership_.update(now);
  follow_membership();
  announce(now);
  send_what_is_due(now);
  return port_.take_failure();
}

void P2PCore::announce(TimePoint now) {
  for (Peer& peer : peers_) announce_peer(peer, now);
  const bool was_stranded = std::exchange(stranded_, membership_.is_stranded(now));
  if (stranded_ && !was_stranded) events_.add({.kind = EventKind::stranded});
  if (membership_.phase() != Phase::running) {
    pacer_.hold(now);
  } else if (std::exchange(state_, State::running) != State::running) {
    pacer_.start(now);
    const FrameNumber since = membership_.report().stay(lineup_.self).since;
    for (const LocalPlayer& local : locals_) {
      if (since > 0) events_.add({.kind = EventKind::rejoined, .handle = local.handle(), .frame = since});
    }
  }
}

void P2PCore::announce_peer(Peer& peer, TimePoint now) {
  const auto tell = [&](Event event) {
    for (const int player : lineup_.players_of(peer.number)) {
      event.handle = player;
      if (event.kind == EventKind::disconnected) event.frame = inputs_.stream(player).end();
      events_.add(event);
    }
  };
  const Report& own = membership_.report();
  if (peer.link.keyed()) {
    const bool counts_us_in = own.phase != Phase::outside && membership_.cooperates(peer.number);
    peer.announcer.note_step(1 + (peer.link.answered_at() ? 1 + (counts_us_in ? 1 : 0) : 0), tell);
  }
  if (own.phase != Phase::running) return;
  if (own.is_member(peer.number)) {
    peer.announcer.note_interrupted(membership_.silence_of(peer.number, now) >= config_.network.interrupted_after,
                                    engine_.frame(), tell);
  } else if (own.stay(peer.number).standing == Standing::gone && !std::exchange(peer.exchange.leave_announced, true)) {
    peer.announcer.note_interrupted(false, 0, [](const Event&) {});
    tell({.kind = EventKind::disconnected, .dropped_us = membership_.accuses_us(peer.number)});
  }
  if (!own.is_member(peer.number)) peer.exchange.desync.part();
  if (auto desync = peer.exchange.desync.update(peer.link, history_, now)) tell(*std::move(desync));
}

Result<> P2PCore::check_handle(int handle) const {
  if (handle >= 0 && handle < std::ssize(config_.players)) return {};
  return failure(ErrorKind::bad_handle, "there is no " + handle_text(handle) + "; they go from 0 to " +
                                            std::to_string(config_.players.size() - 1));
}

Result<std::size_t> P2PCore::find_local(int handle) const {
  const auto found = std::ranges::find(locals_, handle, &LocalPlayer::handle);
  if (found != locals_.end()) return static_cast<std::size_t>(found - locals_.begin());
  if (const auto known = check_handle(handle); !known) return std::unexpected(known.error());
  return failure(ErrorKind::bad_handle, handle_text(handle) + " is not a local player");
}

P2PCore::Peer* P2PCore::find_peer(int number) {
  const auto found = std::ranges::find(peers_, number, &Peer::number);
  return found == peers_.end() ? nullptr : &*found;
}

bool P2PCore::plays(const Peer& peer) const {
  return membership_.cooperates(peer.number) && peer.exchange.since <= engine_.frame();
}

Result<bool> P2PCore::add_local_input(int handle, Bytes input) {
  const auto index = find_local(handle);
  if (!index) return std::unexpected(index.error());
  if (input.size() != config_.match.input_bytes) {
    return invalid("the input has " + std::to_string(input.size()) + " bytes, and match.input_bytes is " +
                   std::to_string(config_.match.input_bytes));
  }
  if (state_ != State::running) return failure(ErrorKind::not_synchronized, "the match has not started; keep polling");
  LocalPlayer& local = locals_[*index];
  InputStream& stream = inputs_.stream(handle);
  const bool needed = local.needs_input(stream, engine_.frame());
  local.add(stream, engine_.frame(), input, needed && *index == 0 ? take_mark(engine_.frame() + local.delay()) : 0,
            config_.predictor);
  has_new_input_ |= needed;
  return needed;
}

std::uint16_t P2PCore::take_mark(FrameNumber marked_frame) {
  const std::optional<int> candidate = membership_.candidate();
  if (!candidate) return 0;
  // Time to confirm the frame, send the state, and catch up. If it takes longer, the others wait.
  const Duration round_trip = find_peer(*candidate)->link.round_trip() + pacer_.period();
  const auto windows = static_cast<std::int64_t>(state_bytes_ / (chunk_window * chunk_bytes));
  const Duration needed = 400ms + 5 * round_trip + 2 * windows * std::max(round_trip, 4 * pacer_.period());
  return membership_.mark_for(*candidate, needed / pacer_.period() + 2 * FrameNumber{sparse_interval}, marked_frame);
}

Result<std::span<const Request>> P2PCore::advance(TimePoint now) {
  if (state_ != State::running) return failure(ErrorKind::not_synchronized, "the match has not started; keep polling");
  if (const auto finished = engine_.finish_requests(); !finished) return std::unexpected(finished.error());
  for (const LocalPlayer& local : locals_) {
    if (!local.has_input_for(engine_.frame()))
      return invalid("add_local_input was not called for " + handle_text(local.handle()) + " on this frame");
  }
  membership_.confirm_frames(now);
  follow_membership();
  take_final_states();
  send_what_is_due(now);
  if (engine_.room(inputs_) <= 0) {
    pacer_.note_stall(now);
    // Short enough for a string to hold in place, so that a stall allocates nothing.
    return failure(ErrorKind::prediction_limit, "inputs are late");
  }

  const std::span<const Request> requests = engine_.advance(inputs_, steps_to_run());
  if (const auto& rollback = engine_.rollback()) {
    if (Peer* culprit = find_peer(lineup_.peer_of(rollback->player))) {
      culprit->exchange.rollback_depth = rollback->depth;
      ++culprit->exchange.rollbacks;
    }
  }
  advanced_at_ = now;
  pacer_.note_frame(frames_ahead(), now);
  adapt_delays();
  recommend_wait();
  return requests;
}

int P2PCore::steps_to_run() const {
  const FrameNumber until_present = membership_.report().stay(lineup_.self).since - engine_.frame();
  if (until_present <= 1) return 1;
  FrameNumber target = 0;
  for (const Peer& peer : peers_) {
    if (plays(peer)) target = std::max(target, peer.exchange.frame + peer.link.round_trip() / 2 / pacer_.period());
  }
  const FrameNumber behind = target - engine_.frame();
  return static_cast<int>(
      std::clamp<FrameNumber>(std::min({behind, until_present, engine_.room(inputs_)}), 1, catch_up_speed));
}

void P2PCore::take_final_states() {
  while (const SavedState* state = engine_.poll_final()) {
    if (config_.detect_desync && !peers_.empty()) history_.add(*state);
  }
  const SavedState* newest = engine_.newest_final();
  if (newest == nullptr) return;
  state_bytes_ = newest->bytes.size();
  membership_.set_open(config_.allow_rejoin && Snapshot::can_hold(newest->bytes));
  offer_snapshot(*newest);
  spectators_.offer_snapshot(*newest);
}

void P2PCore::adapt_delays() {
  Duration one_way{};
  for (const Peer& peer : peers_) {
    if (plays(peer)) one_way = std::max(one_way, peer.link.round_trip() / 2 + 2 * peer.link.jitter());
  }
  // Prediction covers half its window, and the other half stays free for loss. The two frames are the wait for a poll,
  // and the pacer's dead zone.
  const double frames = one_way == Duration{} ? 0 : to_seconds(one_way) * config_.match.frame_rate + 2;
  for (LocalPlayer& local : locals_) local.adapt(frames - config_.prediction_window / 2.0, config_.match.frame_rate);
}

double P2PCore::frames_ahead() const {
  std::optional<double> most;
  for (const Peer& peer : peers_) {
    if (plays(peer))
      most = std::max(most.value_or(peer.exchange.lead.frames_ahead()), peer.exchange.lead.frames_ahead());
  }
  return most.value_or(0);
}

void P2PCore::recommend_wait() {
  const double ahead = frames_ahead();
  if (ahead < least_recommended_frames || engine_.frame() < next_recommendation_) return;
  // Long enough for the last one to show in both sides' measurements.
  next_recommendation_ = engine_.frame() + std::max(2 * config_.match.frame_rate, 120);
  events_.add({.kind = EventKind::wait_recommendation,
               .frame = engine_.frame(),
               .skip_frames = static_cast<int>(std::lround(ahead))});
}

Result<> P2PCore::set_input_delay(int handle, int frames) {
  const auto index = find_local(handle);
  if (!index) return std::unexpected(index.error());
  if (auto checked = check_range("the input delay", frames, automatic_delay, max_input_delay); !checked) return checked;
  locals_[*index].set_delay(frames);
  config_.players[static_cast<std::size_t>(handle)].input_delay = frames;
  return {};
}

Result<int> P2PCore::input_delay(int handle) const {
  const auto index = find_local(handle);
  if (!index) return std::unexpected(index.error());
  return locals_[*index].delay();
}

Result<> P2PCore::drop(int handle) {
  if (auto known = check_handle(handle); !known) return known;
  if (handle >= lineup_.player_count())
    return spectators_.drop(static_cast<std::size_t>(handle - lineup_.player_count()), polled_at_);
  if (membership_.phase() == Phase::outside)
    return failure(ErrorKind::not_synchronized, "this machine is not in the match");
  const int owner = lineup_.peer_of(handle);
  if (!membership_.report().is_member(owner))
    return failure(ErrorKind::player_disconnected, handle_text(handle) + " is already out");
  for (Peer& peer : peers_) {
    if (owner == lineup_.self) peer.link.say_goodbye(engine_.frame(), polled_at_);
    if (owner == lineup_.self || owner == peer.number) membership_.suspect(peer.number);
  }
  membership_.update(polled_at_);
  follow_membership();
  return {};
}

Result<NetworkStats> P2PCore::stats(int handle) const {
  if (const auto known = check_handle(handle); !known) return std::unexpected(known.error());
  if (handle >= lineup_.player_count())
    return spectators_.stats(static_cast<std::size_t>(handle - lineup_.player_count()));
  const auto peer = std::ranges::find(peers_, lineup_.peer_of(handle), &Peer::number);
  if (peer == peers_.end()) return failure(ErrorKind::bad_handle, handle_text(handle) + " is local, so it has no link");
  if (!membership_.report().is_member(peer->number))
    return failure(ErrorKind::player_disconnected, handle_text(handle) + " is out");
  if (!peer->link.answered_at())
    return failure(ErrorKind::not_synchronized, handle_text(handle) + " has not answered yet");
  NetworkStats stats = peer->link.stats();
  for (const LocalPlayer& local : locals_) {
    const FrameNumber queue =
        inputs_.stream(local.handle()).end() - peer->exchange.acked[static_cast<std::size_t>(local.handle())];
    stats.send_queue = std::max(stats.send_queue, static_cast<int>(queue));
  }
  stats.local_frames_ahead = peer->exchange.lead.local().value_or(0);
  stats.remote_frames_ahead = peer->exchange.lead.remote();
  stats.rollback_depth = peer->exchange.rollback_depth;
  stats.rollbacks = peer->exchange.rollbacks;
  return stats;
}

}  // namespace tickline::rollback
