#pragma once

#include "relay_client/relay_core.hpp"
#include "wasm/frame_view.hpp"
#include "wasm/page_game.hpp"
#include "wasm/page_link.hpp"
#include "wasm/page_schema.hpp"

namespace tickline::wasm {

/// The module's linked game, as a relay client plays it. Structs cross to and from the page as values.
class LinkedPlay {
 public:
  /// Fills in what `setup` says of the game. A capacity of 0 becomes the game's own.
  LinkedPlay(const Game& game, RelaySetup& setup);

  ShownGame& shown() { return shown_; }
  double* input() { return input_.values(); }
  /// These three are valid until the next call.
  Bytes take_controls();
  Result<Bytes> write_command(std::size_t type, const double* values);
  std::pair<std::size_t, const double*> read_message(Bytes effect);

 private:
  ShownGame shown_;
  PageInput input_;
  Buffer controls_;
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
