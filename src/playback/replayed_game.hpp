#pragma once

#include "game/instance.hpp"
#include "playback/logged_game.hpp"

namespace tickline {

/// What a replay asks of a game besides its steps. The defaults suit the logs of a relay and of peers.
class ReplayedGame {
 public:
  virtual ~ReplayedGame() = default;
  virtual LoggedGame& rules() = 0;
  /// Of the present state, as the log has them.
  virtual std::uint64_t checksum();
  virtual Result<> handle_note(Bytes /*note*/) { return {}; }
  /// Goes on from a checkpoint, whatever the state was.
  virtual Result<> jump_to(Bytes checkpoint);
  /// Goes on from one that the ticks so far have led up to. False if they should have led to its state, and did not.
  virtual Result<bool> pass(Bytes checkpoint);
};

class ReplayedSchemaGame : public ReplayedGame {
 public:
  /// For a log of any model. Fails if it is of another game or version; `start` checks the schema.
  static Result<std::unique_ptr<ReplayedSchemaGame>> for_log(const Game& game, const LogHeader& header);

  /// Once it has started.
  virtual const Frame& frame() const = 0;
};

/// As `tickline simulate` names it.
std::string_view name_of(NetcodeModel model);

}  // namespace tickline
