#include "match.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <utility>

namespace arena {
namespace {

using namespace std::chrono_literals;
using rollback::EventKind;
using rollback::PlayerKind;

constexpr std::size_t kept_notices = 5;

}  // namespace

Match::Match(const Options& options)
    : watches_(options.role == Role::watch), record_file_(options.record_file), connection_(options) {}

template <class Part>
void Match::record(Part& part) {
  if (record_file_.empty()) return;
  std::filesystem::path path = record_file_;
  ++matches_;
  if (matches_ > 1) path.replace_extension(".match" + std::to_string(matches_) + path.extension().string());
  or_throw(part.record(path.string()));
}

void Match::start_playing() {
  rollback::P2PConfig config = connection_.player_config();
  game_ = nullptr;
  player_.reset();
  players_.clear();
  handles_ = 0;
  for (const rollback::Player& player : config.players) {
    if (player.kind == PlayerKind::local) own_player_ = handles_;
    if (player.kind != PlayerKind::spectator) players_.push_back(Presence::here);
    ++handles_;
  }
  rollbacks_.resize(players_.size());
  traffic_->inner = std::exchange(config.network.transport, traffic_);
  player_ = or_throw(rollback::P2PGame<Arena>::create(std::move(config)));
  record(*player_);
}

void Match::start_watching() {
  rollback::SpectatorConfig config = connection_.spectator_config();
  players_.assign(static_cast<std::size_t>(config.players), Presence::here);
  traffic_->inner = std::exchange(config.network.transport, traffic_);
  spectator_ = or_throw(rollback::SpectatorGame<Arena>::create(std::move(config)));
  record(*spectator_);
}

template <class Part>
void Match::run_frames(Part& part, Clock::time_point now) {
  const FrameNumber before = frame();
  const bool due = part.session().frame_due(now);
  game_ = or_throw(part.poll(now));
  if (due && frame() == before && std::exchange(stalled_on_, before) != before) ++tally_.stalls;
  if (!part.recording()) {
    if (const auto stopped = part.stop_recording(); !stopped) notify(EventKind::refused, stopped.error().message);
  }

  int timed_out = 0;
  bool dropped = false;
  while (const auto event = part.session().next_event()) {
    if (event->kind == EventKind::disconnected && is_player(event->handle)) {
      timed_out += players_[static_cast<std::size_t>(event->handle)] == Presence::silent ? 1 : 0;
      dropped |= event->dropped_us;
    }
    handle(*event);
  }
  // This side was cut off if most fell silent at once, or if all the rest put it out. Else a person must choose.
  const auto here = std::ranges::count(players_, Presence::here);
  if (timed_out > here || (dropped && here == 1)) rejoin();
}

void Match::play(const Arena::Input& input, Clock::time_point now) {
  or_throw(player_->set_input(own_player_, input));
  run_frames(*player_, now);
  for (std::size_t player = 0; player < players_.size(); ++player) {
    const std::int64_t count = link(static_cast<int>(player)).value_or(rollback::NetworkStats{}).rollbacks;
    tally_.rollbacks += std::max<std::int64_t>(count - std::exchange(rollbacks_[player], count), 0);
  }
}

void Match::poll(const Arena::Input& input) {
  if (player_) {
    play(input, Clock::now());
    // A new session starts a new match once all have one, and still rejoins if anybody turns out to play on.
    if (std::exchange(stranded_, false)) start_playing();
  } else if (spectator_) {
    run_frames(*spectator_, Clock::now());
  } else if (connection_.poll_ready()) {
    watches_ ? start_watching() : start_playing();
  }
}

Clock::time_point Match::next_poll_at() const {
  if (!running()) return Clock::now() + 10ms;
  return player_ ? player_->session().next_frame_at() : spectator_->session().next_frame_at();
}

void Match::rejoin() {
  if (!player_) return;
  player_->session().rejoin();
  std::ranges::fill(players_, Presence::here);
  notify(EventKind::synchronizing, "asking to rejoin");
}

void Match::handle(const rollback::Event& event) {
  std::string who = event.handle < 0 ? "the host" : "a spectator";
  if (is_player(event.handle)) who = "player " + std::to_string(event.handle + 1);
  const auto mark = [&](Presence presence, const std::string& news) {
    if (is_player(event.handle)) players_[static_cast<std::size_t>(event.handle)] = presence;
    notify(event.kind, who + " " + news);
  };
  const std::string when = " on frame " + std::to_string(event.frame);

  switch (event.kind) {
    case EventKind::interrupted:
      mark(Presence::silent, "is not answering");
      break;
    case EventKind::resumed:
      mark(Presence::here, "is back");
      break;
    case EventKind::rejoined:
      if (event.handle == own_player_) ++tally_.rejoins;
      mark(Presence::here, "rejoined" + when);
      break;
    case EventKind::disconnected:
      mark(Presence::gone, "disconnected" + when);
      break;
    case EventKind::desync:
      ++tally_.desyncs;
      notify(event.kind, "desync with " + who + ": " + event.detail);
      break;
    case EventKind::refused:
      notify(event.kind, event.detail);
      break;
    case EventKind::stranded:
      stranded_ = true;
      notify(event.kind, "nobody plays on; waiting for all to start a new match");
      break;
    case EventKind::synchronizing:
    case EventKind::synchronized:
    case EventKind::wait_recommendation:
      break;  // The frame pacer already waits.
  }
}

void Match::notify(EventKind kind, std::string text) {
  std::cerr << text + "\n";
  if (notices_.size() == kept_notices) notices_.erase(notices_.begin());
  notices_.push_back({kind, std::move(text), Clock::now()});
}

bool Match::running() const {
  if (player_) return player_->session().state() == rollback::State::running;
  return spectator_ && spectator_->session().state() == rollback::State::running;
}

FrameNumber Match::frame() const {
  if (player_) return player_->session().frame();
  return spectator_ ? spectator_->session().frame() : 0;
}

std::optional<std::uint64_t> Match::checksum(FrameNumber frame) const {
  if (player_) return player_->checksum(frame);
  return spectator_ ? spectator_->checksum(frame) : std::nullopt;
}

bool Match::everyone_has(FrameNumber frame) const {
  if (!player_) return this->frame() >= frame;
  // A machine sends an input at most its delay ahead of its own frame, which is at most the prediction window ahead of
  // what it has confirmed. So inputs from this much later prove that their senders have the frame.
  const int lead = rollback::max_input_delay + rollback::P2PConfig{}.prediction_window + 1;
  const FrameNumber beyond = player_->session().confirmed_frames() - frame;
  for (auto spectator = static_cast<int>(players_.size()); spectator < handles_; ++spectator) {
    if (link(spectator).value_or(rollback::NetworkStats{}).send_queue >= beyond) return false;
  }
  return beyond > lead;
}

std::optional<rollback::NetworkStats> Match::link(int player) const {
  if (!player_ && !(spectator_ && player == 0)) return std::nullopt;
  const auto stats = player_ ? player_->session().stats(player) : spectator_->session().stats();
  return stats ? std::optional(*stats) : std::nullopt;
}

}  // namespace arena
