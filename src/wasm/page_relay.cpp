#include "wasm/page_relay.hpp"

#include "wasm/imports.hpp"
#include "wasm/linked_game.hpp"

namespace tickline::wasm {

Result<> LinkedPlay::send_command(RelayCore& core, std::size_t type, const double* values, TimePoint now) {
  const Layout& layout = shown_.game().inputs().game().model->commands()[type];
  Lanes lanes(layout.size());
  layout.quantize(values, lanes.data());
  return tickline::send_command(core, shown_.game(), type, lanes.data(), now);
}

std::pair<std::size_t, const double*> LinkedPlay::read_message(Bytes effect) {
  const detail::CommandRecord message = shown_.game().read_message(effect);
  const Layout& layout = shown_.game().inputs().game().model->messages()[message.type];
  message_.resize(layout.size());
  layout.dequantize(message.record.lanes, message_.data());
  return {message.type, message_.data()};
}

PageRelay::PageRelay(RelaySetup setup, LinkedPlay* linked, int only)
    : PageLink(only),
      linked_(linked),
      core_(std::move(setup), chooser(), *this, hasher_,
            linked != nullptr ? static_cast<LoggedGame&>(linked->shown()) : page_game_) {
  chooser().report_to(core_.link());
}

void PageRelay::step_out(TimePoint now) {
  core_.vouch(now);
  PageLink::step_out(now);
}

void PageRelay::report_news() {
  report_error();
  while (const auto effect = core_.poll_effect()) report(*effect);
  while (const auto event = core_.poll_event()) report(*event);
}

void PageRelay::report(const rollback::Effect& effect) {
  const void* data = effect.bytes.data();
  std::size_t size = effect.bytes.size();
  // The first test lets the linker drop all schema code from a module without a game.
  if (linked_game() != nullptr && linked_ != nullptr) std::tie(size, data) = linked_->read_message(effect.bytes);
  page::on_effect(static_cast<int>(effect.status), static_cast<double>(effect.id), static_cast<double>(effect.frame),
                  data, size);
}

void PageRelay::report(const RelayEvent& event) {
  if (event.kind == RelayEventKind::status_changed) {
    page::on_status(static_cast<int>(event.status));
  } else if (event.kind == RelayEventKind::joined) {
    page::on_session(core_.log_id().data(), core_.log_id().size(), static_cast<int>(core_.seat()), event.resumed);
  } else {
    page::on_relay_event(static_cast<int>(event.kind), static_cast<double>(event.tick), event.outvoted);
  }
}

}  // namespace tickline::wasm
