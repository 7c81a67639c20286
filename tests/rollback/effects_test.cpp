#include "rollback/effects.hpp"

#include "rollback/match.hpp"

namespace tickline::rollback::testing {
namespace {

std::string drain(Effects& effects) {
  std::string told;
  while (const auto effect = effects.poll()) {
    told += std::string(1, "?+-"[static_cast<int>(effect->status)]) + std::string(as_text(effect->bytes)) +
            std::to_string(effect->frame) + " ";
  }
  return told;
}

TEST(Effects, OneThatARollbackMovesIsTheSameAndOneThatItUndoesIsCancelled) {
  Effects effects;
  effects.emit(3, as_bytes("jump"));
  effects.emit(5, as_bytes("hit"));
  effects.emit(5, as_bytes("step"));
  EXPECT_EQ(drain(effects), "?jump3 ?hit5 ?step5 ");
  effects.doubt_from(4);
  effects.emit(4, as_bytes("block"));
  effects.settle_before(5);
  EXPECT_EQ(drain(effects), "+jump3 ?block4 +block4 ");
  effects.emit(7, as_bytes("step"));
  effects.emit(7, as_bytes("step"));
  effects.settle_before(8);
  EXPECT_EQ(drain(effects), "-hit5 +step7 ?step7 +step7 ");
}

TEST(Effects, TooManyUnreadAreRefused) {
  Effects effects;
  for (std::size_t i = 0; i < Effects::max_open; ++i) ASSERT_TRUE(effects.emit(0, {}));
  EXPECT_FALSE(effects.emit(0, {}));
}

/// A player has an effect on each frame on which its first byte is small. The effect names both.
TEST(Effects, InPlayNoneIsPlayedTwiceAndJustTheTrueOnesAreConfirmed) {
  for (const bool sparse : {false, true}) {
    Match match({.path = {.rtt = 100ms, .loss = 0.05},
                 .configure = [&](int, P2PConfig& config) { config.sparse_saving = sparse; }});
    const auto name_of = [](FrameNumber frame, std::size_t player) {
      return std::to_string(frame) + ":" + std::to_string(player);
    };
    match[0].toy.on_step = [&](const StepRequest& step, std::uint64_t&) {
      for (std::size_t player = 0; player < 2; ++player) {
        if (step.inputs[player].bytes[0] < 64) step.emit(as_bytes(name_of(step.frame, player)));
      }
    };
    std::map<std::string, std::string> stories;
    match[0].on_effect = [&](const Effect& effect) {
      stories[std::string(as_text(effect.bytes))] += "?+-"[static_cast<int>(effect.status)];
    };
    match.run_for(30s);

    int cancelled = 0;
    for (FrameNumber frame = 0; frame < match[0].toy.confirmed_end; ++frame) {
      for (std::size_t player = 0; player < 2; ++player) {
        const std::string& story = stories[name_of(frame, player)];
        cancelled += story == "?-" ? 1 : 0;
        ASSERT_TRUE(match[0].toy.frames[frame].inputs[2 * player] < 64 ? story == "?+" : story.empty() || story == "?-")
            << frame << " " << story;
      }
    }
    EXPECT_GT(cancelled, 20);
  }
}

}  // namespace
}  // namespace tickline::rollback::testing
