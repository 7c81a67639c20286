#pragma once

#include <tickline/error.hpp>
#include <tickline/rollback/requests.hpp>

#include "log/tick_inputs.hpp"

namespace tickline {

/// A deterministic game, as a relay client and a replay run it. A schema game is one; so is a page's own.
class LoggedGame {
 public:
  virtual ~LoggedGame() = default;
  /// Makes the state before the log's first tick. An error, such as for another game's log, is final.
  virtual Result<> start(const LogHeader& header) = 0;
  /// Controls and commands are other people's bytes, and may be anything. Effects go to `effects`, unless it is null.
  virtual void step(const TickInputs& tick, const rollback::StepRequest* effects) = 0;
  /// Equal exactly when the states are. Valid until the next call. A log's checksums are `quick_checksum` of these.
  virtual Bytes save() = 0;
  /// The bytes may be anything. A refused state changes nothing.
  virtual bool load(Bytes state) = 0;
  /// Effects that are meant for one player surface if it is this one.
  virtual void listen_as(Seat /*seat*/) {}
};

}  // namespace tickline
