#pragma once

#include "rollback/local_controls.hpp"

namespace tickline::rollback {

/// Plays any schema game at random. It holds controls for a while, as people do, and favours the ends of ranges.
class RandomPlayer {
 public:
  /// `format` outlives this.
  RandomPlayer(InputFormat& format, std::uint64_t seed);

  /// Sets the controls for one frame. True if it also gave a command.
  bool play(LocalControls& controls);

 private:
  void roll(const Layout& layout, const Leaf& leaf, std::uint32_t* lanes);
  std::uint32_t roll_lane(const LaneInfo& lane);
  void roll_text(const Leaf& leaf, std::uint32_t* lanes);
  bool try_command(LocalControls& controls);

  InputFormat* format_;
  Random random_;
  Lanes held_;
  Lanes tried_;
};

}  // namespace tickline::rollback
