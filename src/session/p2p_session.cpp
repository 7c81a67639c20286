#include <tickline/rollback/p2p_session.hpp>

#include "session/p2p_core.hpp"

// `create` is in src/p2p, with the sockets and the cryptography.

namespace tickline::rollback {

P2PSession::P2PSession(std::unique_ptr<P2PCore> core) : core_(std::move(core)) {}
P2PSession::P2PSession(P2PSession&&) noexcept = default;
P2PSession& P2PSession::operator=(P2PSession&&) noexcept = default;
P2PSession::~P2PSession() = default;

Result<> P2PSession::poll(Clock::time_point now) {
  Result<> polled = core_->poll(now);
  if (core_->membership().failed()) core_ = core_->restart(core_->membership().first_phase());
  return polled;
}

void P2PSession::rejoin() { core_ = core_->restart(Phase::outside); }

bool P2PSession::frame_due(Clock::time_point now) const { return state() == State::running && now >= next_frame_at(); }
Clock::time_point P2PSession::next_frame_at() const { return core_->pacer().due_at(); }
Result<bool> P2PSession::add_local_input(int handle, Bytes input) { return core_->add_local_input(handle, input); }
Result<std::span<const Request>> P2PSession::advance(Clock::time_point now) { return core_->advance(now); }
std::optional<Event> P2PSession::next_event() { return core_->events().poll(); }
std::optional<Effect> P2PSession::next_effect() { return core_->engine().poll_effect(); }
Result<> P2PSession::set_input_delay(int handle, int frames) { return core_->set_input_delay(handle, frames); }
Result<int> P2PSession::input_delay(int handle) const { return core_->input_delay(handle); }
Result<> P2PSession::drop(int handle) { return core_->drop(handle); }
State P2PSession::state() const { return core_->state(); }
FrameNumber P2PSession::frame() const { return core_->engine().frame(); }
FrameNumber P2PSession::confirmed_frames() const { return core_->engine().settled_end(); }
double P2PSession::frames_ahead() const { return core_->frames_ahead(); }
Result<NetworkStats> P2PSession::stats(int handle) const { return core_->stats(handle); }

}  // namespace tickline::rollback
