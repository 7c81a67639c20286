#include "relay_client/state_watch.hpp"

#include "rollback/game_state.hpp"

namespace tickline::relay {
namespace {

constexpr std::size_t upload_piece_bytes = 2000;
constexpr Duration upload_interval = 15ms;
/// A round trip that has grown by this much means that the upload is queueing in front of inputs.
constexpr Duration tolerated_queue = 20ms;

}  // namespace

StateWatch::Check& StateWatch::check_at(TickNumber tick) {
  Check& check = checks_[slot_of(tick)];
  if (check.tick != tick) check = {.tick = tick};
  return check;
}

void StateWatch::handle_own(TickNumber tick, Bytes state, ClientLink* link, TimePoint now) {
  Report report{.tick = tick, .checksum = rollback::quick_checksum(state)};
  check_at(tick).own = report.checksum;
  compare(check_at(tick));
  if (link == nullptr) return;
  if (is_entry_tick(tick, rate_) && state.size() <= max_offered_state_bytes) {
    report.digest = hasher_->sha256(state);
    offer_tick_ = tick;
    offer_.assign(state.begin(), state.end());
  }
  link->send_reliable(write(out_, report), now);
}

void StateWatch::handle_logged(const StateChecksum& checksum) {
  check_at(checksum.tick).logged = checksum;
  compare(check_at(checksum.tick));
}

void StateWatch::compare(const Check& check) {
  if (!check.own || !check.logged) return;
  const bool differs = *check.own != check.logged->value;
  const bool apart = differs || check.logged->agreeing < check.logged->reporting;
  if (!std::exchange(apart_, apart) && apart) {
    desync_ = {.kind = RelayEventKind::desync,
               .tick = check.tick,
               .outvoted = differs && 2 * check.logged->agreeing > check.logged->reporting};
  }
}

std::optional<std::uint64_t> StateWatch::checksum_at(TickNumber tick) const {
  if (tick < 0 || checks_[slot_of(tick)].tick != tick) return std::nullopt;
  return checks_[slot_of(tick)].own;
}

void StateWatch::handle_wanted(TickNumber tick) {
  if (tick != offer_tick_) return;
  upload_tick_ = tick;
  upload_ = offer_;
  uploaded_ = 0;
}

void StateWatch::upload(ClientLink& link, TimePoint now) {
  if (upload_.empty() || now < upload_at_) return;
  if (uploaded_ == 0) quiet_round_trip_ = link.round_trip();
  if (link.round_trip() > quiet_round_trip_ + tolerated_queue) return;
  upload_at_ = now + upload_interval;
  const Bytes piece = Bytes(upload_).subspan(uploaded_, std::min(upload_piece_bytes, upload_.size() - uploaded_));
  uploaded_ += piece.size();
  link.send_reliable(write(out_, StatePiece{upload_tick_, uploaded_ == upload_.size(), piece}), now);
  if (uploaded_ == upload_.size()) stop_upload();
}

}  // namespace tickline::relay
