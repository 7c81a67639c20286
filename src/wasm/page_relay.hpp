#pragma once

#include "relay_client/schema_setup.hpp"
#include "wasm/frame_view.hpp"
#include "wasm/page_game.hpp"
#include "wasm/page_link.hpp"
#include "wasm/page_schema.hpp"

namespace tickline::wasm {

/// The module's linked game, as a relay client plays it. Structs cross to and from the page as values.
class LinkedPlay {
 public:
  LinkedPlay(const Game& game, int capacity) : shown_(game, capacity), input_(game.model->input(), game.type) {}

  ShownGame& shown() { return shown_; }
  double* input() { return input_.values(); }
  void apply_input(RelayCore& core) { set_controls(core, shown_.game(), input_.take().data()); }
  Result<> send_command(RelayCore& core, std::size_t type, const double* values, TimePoint now);
  /// Its type and its values, which are valid until the next call.
  std::pair<std::size_t, const double*> read_message(Bytes effect);

 private:
  ShownGame shown_;
  PageInput input_;
  std::vector<double> message_;
};

/// The client of a relay session.
class PageRelay final : public PageLink {
 public:
  /// `setup` passes its check. `linked` outlives the client; if it is null, the game is the page's own.
  PageRelay(RelaySetup setup, LinkedPlay* linked, int only);

  RelayCore& core() { return core_; }
  ClientLink& link() override { return core_.link(); }
  void update(TimePoint now) override { core_.update(now); }
  /// Effects come before events, so that a round's last are told before its end.
  void report_news() override;
  void leave(TimePoint now) override { core_.leave(now); }
  void step_out(TimePoint now) override;

 private:
  void report(const rollback::Effect& effect);
  void report(const RelayEvent& event);

  LinkedPlay* linked_;
  PageGame page_game_;
  PageHasher hasher_;
  RelayCore core_;
};

}  // namespace tickline::wasm
