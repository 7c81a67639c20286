#include <tickline/rollback/spectator_session.hpp>

#include "session/spectator_core.hpp"

// `create` is in src/p2p, with the sockets and the cryptography.

namespace tickline::rollback {

SpectatorSession::SpectatorSession(std::unique_ptr<SpectatorCore> core) : core_(std::move(core)) {}
SpectatorSession::SpectatorSession(SpectatorSession&&) noexcept = default;
SpectatorSession& SpectatorSession::operator=(SpectatorSession&&) noexcept = default;
SpectatorSession::~SpectatorSession() = default;

Result<> SpectatorSession::poll(Clock::time_point now) { return core_->poll(now); }
bool SpectatorSession::frame_due(Clock::time_point now) const {
  return state() == State::running && now >= next_frame_at();
}
Clock::time_point SpectatorSession::next_frame_at() const { return core_->pacer().due_at(); }
Result<std::span<const Request>> SpectatorSession::advance(Clock::time_point now) { return core_->advance(now); }
std::optional<Event> SpectatorSession::next_event() { return core_->events().poll(); }
std::optional<Effect> SpectatorSession::next_effect() { return core_->engine().poll_effect(); }
State SpectatorSession::state() const { return core_->state(); }
FrameNumber SpectatorSession::frame() const { return core_->engine().frame(); }
FrameNumber SpectatorSession::frames_behind() const { return core_->frames_behind(); }
Result<NetworkStats> SpectatorSession::stats() const { return core_->stats(); }

}  // namespace tickline::rollback
