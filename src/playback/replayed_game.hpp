#pragma once

#include "game/instance.hpp"
#include "playback/logged_game.hpp"

namespace tickline {

/// What a replay asks of a game besides its steps. The defaults suit the logs of a relay and of peers.
class ReplayedGame {
 public:
  enum class Taken : std::uint8_t {
    /// The ticks before it should have led to the same state.
    routine,
    /// The match went on from it, whatever came before.
    origin,
    /// It holds too little to go on from, and nothing has changed.
    not_taken,
  };

  virtual ~ReplayedGame() = default;
  virtual LoggedGame& rules() = 0;
  /// Of the present state, as the log has them.
  virtual std::uint64_t checksum();
  virtual Result<> handle_note(Bytes /*note*/) { return {}; }
  /// Makes a checkpoint's state the present one.
  virtual Result<Taken> take_checkpoint(Bytes checkpoint);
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
