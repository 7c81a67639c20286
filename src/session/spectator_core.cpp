#include "session/spectator_core.hpp"

#include "rollback/errors.hpp"
#include "session/snapshot.hpp"

namespace tickline::rollback {
namespace {

constexpr Duration ack_interval = 45ms;

}  // namespace

Result<SpectatorSession> SpectatorCore::create(SpectatorConfig config, std::shared_ptr<PeerCrypto> crypto) {
  if (const auto checked = check(config); !checked) return std::unexpected(checked.error());
  const auto host = config.network.transport->resolve(config.host);
  if (!host) return failure(host.error().kind, "host: " + host.error().message);
  return SpectatorSession(std::make_unique<SpectatorCore>(std::move(config), *host, std::move(crypto)));
}

SpectatorCore::SpectatorCore(SpectatorConfig config, const Address& host, std::shared_ptr<PeerCrypto> crypto)
    : config_(std::move(config)),
      port_(config_.network.transport, std::move(crypto)),
      check_(port_.crypto(), port_.crypto().derive_key(as_bytes(config_.secret)), from_spectator,
             spectator_settings_of(config_.match, config_.players)),
      link_(
          port_, check_.secret(),
          {.from = from_spectator, .to = from_host, .settings = spectator_settings_of(config_.match, config_.players)},
          host),
      engine_({.players = config_.players,
               .input_bytes = config_.match.input_bytes,
               .window = 0,
               .save_interval = 0,
               .max_steps = config_.catch_up_speed}),
      logs_(static_cast<std::size_t>(config_.players), InputStream(config_.match.input_bytes)),
      pacer_(config_.match.frame_rate) {}

SpectatorCore::~SpectatorCore() { link_.say_goodbye(engine_.frame(), polled_at_); }

FrameNumber SpectatorCore::confirmed_end() const {
  return std::ranges::min_element(logs_, {}, &InputStream::end)->end();
}

InputStatus SpectatorCore::read(int player, FrameNumber frame, std::span<std::uint8_t> input) const {
  return read_logged(logs_[static_cast<std::size_t>(player)], frame, input);
}

Result<> SpectatorCore::poll(TimePoint now) {
  if (state_ == State::initializing) {
    state_ = State::synchronizing;
    polled_at_ = answered_at_ = now;
  }
  answered_at_ += own_stall(std::exchange(polled_at_, now), now, pacer_.period());
  port_.receive([&](const Address& from, std::span<std::uint8_t> packet) { handle_packet(from, packet, now); });
  answered_at_ = std::max(answered_at_, link_.answered_at().value_or(answered_at_));
  announce(now);
  if (state_ != State::running) pacer_.hold(now);
  if (sent_away_) return port_.take_failure();
  link_.greet(!link_.keyed() || now - answered_at_ >= config_.network.disconnect_after, now);
  if (link_.keyed() && now - link_.sent_at() >= ack_interval) send(now);
  return port_.take_failure();
}

void SpectatorCore::handle_packet(const Address& from, std::span<std::uint8_t> packet, TimePoint now) {
  if (const auto hello = Hello::read(packet)) {
    if (!check_.passes(*hello, packet, events_, now) || link_.handle_hello(*hello, from, now) == Rekey::none) return;
    answered_at_ = std::max(answered_at_, now - config_.network.interrupted_after);
    return;
  }
  link_.receive(packet, from, 0, now, [&](Item item, BitReader& in, FrameNumber frame) { read_item(item, in, frame); });
  while (const auto message = link_.poll_bulk()) {
    if (message->front() == static_cast<std::uint8_t>(BulkKind::snapshot)) take_snapshot(Bytes(*message).subspan(1));
  }
}

void SpectatorCore::read_item(Item item, BitReader& in, FrameNumber frame) {
  if (item == Item::lead) {
    in_step_ |= in.read_flag();
    host_end_ = std::max(host_end_, frame);
  } else if (item == Item::goodbye) {
    sent_away_ = true;
  } else if (const std::uint64_t player = in.read(player_bits); item == Item::inputs && player < logs_.size()) {
    const FrameNumber first = frame + read_signed(in);
    logs_[static_cast<std::size_t>(player)].read_run(in, first, engine_.frame() + InputStream::horizon);
  } else {
    in.fail();
  }
}

void SpectatorCore::take_snapshot(Bytes message) {
  const auto snapshot = Snapshot::read(message);
  if (!snapshot) return;
  engine_.start_from(snapshot->frame, snapshot->state);
  for (InputStream& log : logs_) log.restart(snapshot->frame);
  host_end_ = snapshot->frame;
}

void SpectatorCore::announce(TimePoint now) {
  const auto tell = [&](Event event) { events_.add(std::move(event)); };
  if (link_.keyed()) announcer_.note_step(1 + (link_.answered_at() ? 1 : 0) + (in_step_ ? 1 : 0), tell);
  // One that is sent away before its first frame must hear of it too.
  if (!announcer_.synchronized() && !sent_away_) return;
  if (std::exchange(state_, State::running) != State::running) pacer_.start(now);
  const Duration silence = now - answered_at_;
  const bool gone = sent_away_ || silence >= config_.network.disconnect_after;
  if (std::exchange(host_gone_, gone) != gone) {
    tell({.kind = gone ? EventKind::disconnected : EventKind::rejoined, .frame = confirmed_end()});
  }
  if (!gone) announcer_.note_interrupted(silence >= config_.network.interrupted_after, confirmed_end(), tell);
}

void SpectatorCore::send(TimePoint now) {
  link_.begin(engine_.frame(), now);
  for (std::size_t player = 0; player < logs_.size(); ++player)
    link_.add_ack(static_cast<int>(player), logs_[player].end());
  link_.finish();
}

Result<std::span<const Request>> SpectatorCore::advance(TimePoint now) {
  if (state_ != State::running)
    return failure(ErrorKind::not_synchronized, "the host has not answered yet; keep polling");
  if (const auto finished = engine_.finish_requests(); !finished) return std::unexpected(finished.error());
  const FrameNumber waiting = engine_.room(*this);
  if (waiting == 0) {
    // Not made up for, so that a buffer builds up against the next late packet.
    pacer_.hold(now);
    if (host_gone_)
      return failure(ErrorKind::player_disconnected,
                     "the host is gone or has no more for this spectator, and all its frames have run");
    return failure(ErrorKind::prediction_limit, "inputs are late");
  }
  pacer_.note_frame(0, now);
  const FrameNumber steps = std::clamp<FrameNumber>(waiting - config_.max_frames_behind + 1, 1, config_.catch_up_speed);
  return engine_.advance(*this, static_cast<int>(steps));
}

Result<NetworkStats> SpectatorCore::stats() const {
  if (state_ != State::running) return failure(ErrorKind::not_synchronized, "the host has not answered yet");
  if (host_gone_) return failure(ErrorKind::player_disconnected, "the host is gone");
  NetworkStats stats = link_.stats();
  stats.remote_frames_ahead = static_cast<double>(frames_behind());
  stats.local_frames_ahead = -stats.remote_frames_ahead;
  return stats;
}

}  // namespace tickline::rollback
