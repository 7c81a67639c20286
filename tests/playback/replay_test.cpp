#include <gmock/gmock.h>

#include "arena/arena.hpp"
#include "log/framing.hpp"
#include "playback/playing.hpp"
#include "rollback/games.hpp"
#include "sim/fake_crypto.hpp"
#include "sim/p2p.hpp"
#include "sim/recording.hpp"
#include "sim/relay.hpp"

namespace tickline::testing {
namespace {

using ::testing::HasSubstr;

constexpr TickNumber recorded_ticks = 1500;

const Game& arena_game() {
  static const Game game = Game::from(detail::game_type<arena::Arena>()).value();
  return game;
}

/// Players who run about, and open fire just after a room's second checkpoint. From then on it compensates for lag.
RecordedInputs brawl() {
  RecordedInputs inputs{{"move_x", "move_y", "fire"}, std::vector<std::vector<double>>(3)};
  Random random(1);
  for (std::vector<double>& player : inputs.players) {
    for (int tick = 0; tick < recorded_ticks; tick += 10) {
      const std::array<int, 3> controls{random.integer(-127, 127), random.integer(-127, 127), tick >= 590 ? 1 : 0};
      for (int held = 0; held < 10; ++held) player.insert(player.end(), controls.begin(), controls.end());
    }
  }
  return inputs;
}

struct RecordedRun {
  Buffer log;
  std::uint64_t final_checksum = 0;
};

RecordedRun record_run(NetcodeModel model, const Game& game, TickNumber ticks) {
  FakeCrypto crypto(1);
  const FakeSigner signer(1);
  RunRecording recording(crypto, signer);
  const RecordedInputs inputs = brawl();
  P2PRun run{{.game = game,
              .players = 3,
              .ticks = ticks,
              .path = {.rtt = 80ms, .jitter = 20ms, .loss = 0.05},
              .drops = {{1, ticks / 3}},
              .inputs = &game == &arena_game() ? &inputs : nullptr,
              .record = &recording}};
  RecordedRun recorded;
  if (model == NetcodeModel::authoritative)
    recorded.final_checksum = simulate_authoritative(run).value().final_checksum;
  if (model == NetcodeModel::relay) recorded.final_checksum = simulate_relay(run).value().final_checksum;
  if (model == NetcodeModel::p2p) recorded.final_checksum = simulate_p2p(run).value().final_checksum;
  const Bytes log = recording.log().value();
  recorded.log.assign(log.begin(), log.end());
  return recorded;
}

/// By tick.
std::vector<Frame> frames_playing_through(const Game& game, Bytes log) {
  Playing playing(game, log);
  std::vector<Frame> frames;
  for (TickNumber tick = 0; playing.seek(tick) > 0 && playing.replay.tick() == tick; ++tick)
    frames.push_back(playing.game->frame());
  EXPECT_FALSE(playing.replay.mismatch());
  return frames;
}

/// Lets `change` at each record's body, and frames it anew.
Buffer rewritten(Bytes log, const std::function<void(Buffer&)>& change) {
  Buffer copy(log.begin(), log.begin() + log_prefix_bytes);
  for (Bytes rest = log.subspan(log_prefix_bytes); !rest.empty();) {
    const Framed record = first_record(rest);
    Buffer body(record.body.begin(), record.body.end());
    change(body);
    append_record(copy, body);
    rest = rest.subspan(record.size);
  }
  return copy;
}

template <class Record>
Buffer with_changed(Bytes log, const std::function<void(Record&)>& change) {
  return rewritten(log, [&](Buffer& body) {
    auto record = decode_record<Record>(body);
    if (!record) return;
    change(*record);
    BitWriter out;
    encode_record(out, *record);
    body = out.copy();
  });
}

class ReplayOf : public ::testing::TestWithParam<NetcodeModel> {
 protected:
  RecordedRun recorded = record_run(GetParam(), arena_game(), recorded_ticks);
};

INSTANTIATE_TEST_SUITE_P(Models, ReplayOf,
                         ::testing::Values(NetcodeModel::authoritative, NetcodeModel::relay, NetcodeModel::p2p),
                         [](const auto& each) { return std::string(name_of(each.param)); });

TEST_P(ReplayOf, EndsInTheLiveStateAndChecksEveryChecksum) {
  std::uint64_t logged = 0;
  with_changed<StateChecksum>(recorded.log, [&](StateChecksum&) { ++logged; });
  Playing playing(arena_game(), recorded.log);
  EXPECT_GT(playing.seek(max_log_tick, 100), recorded_ticks / 100);
  EXPECT_EQ(playing.replay.tick(), recorded_ticks);
  EXPECT_EQ(playing.game->checksum(), recorded.final_checksum);
  EXPECT_GE(logged, 20);
  EXPECT_EQ(playing.replay.checksums_checked(), logged);
  EXPECT_FALSE(playing.replay.mismatch());
}

TEST_P(ReplayOf, SeekingBackAndForthGivesTheStatesOfPlayingThrough) {
  const std::vector<Frame> frames = frames_playing_through(arena_game(), recorded.log);
  ASSERT_EQ(std::ssize(frames), recorded_ticks + 1);
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Random random(seed);
    Playing playing(arena_game(), recorded.log);
    playing.look_ahead();
    for (int seek = 0; seek < 30; ++seek) {
      // One that is given up halfway leaves nothing behind.
      ASSERT_TRUE(playing.replay.seek(random.integer(0, recorded_ticks), random.integer(1, 40)));
      const int tick = seek % 10 == 9 ? 0 : random.integer(0, recorded_ticks);
      playing.seek(tick);
      ASSERT_EQ(playing.replay.tick(), tick);
      ASSERT_EQ(playing.game->frame(), frames[static_cast<std::size_t>(tick)]) << "seed " << seed << " tick " << tick;
    }
    EXPECT_FALSE(playing.replay.mismatch()) << "seed " << seed;
  }
}

TEST_P(ReplayOf, FollowsALogThatGrowsByAnyBytes) {
  const std::vector<Frame> frames = frames_playing_through(arena_game(), recorded.log);
  Playing whole(arena_game(), recorded.log);
  whole.seek(max_log_tick);

  GrowingLog log(recorded.log);
  log.visible = 400;
  Replay replay = Replay::open(log, *whole.game).value();
  Random random(1);
  while (log.visible < log.bytes.size()) {
    EXPECT_TRUE(!replay.ended() || log.bytes.size() - log.visible <= Head::record_bytes);
    log.visible = std::min(log.visible + static_cast<std::size_t>(random.integer(1, 90)), log.bytes.size());
    ASSERT_TRUE(replay.look_ahead(1000).value() && replay.seek(max_log_tick, 1000).value());
    ASSERT_EQ(replay.tick(), replay.last_tick());
    ASSERT_EQ(whole.game->frame(), frames[static_cast<std::size_t>(replay.tick())]);
  }
  EXPECT_TRUE(replay.ended());
  EXPECT_EQ(replay.checksums_checked(), whole.replay.checksums_checked());
  EXPECT_FALSE(replay.mismatch());
}

TEST_P(ReplayOf, NamesTheFirstTickThatDiffersAndPlaysOn) {
  Playing playing(arena_game(), with_changed<StateChecksum>(recorded.log, [](StateChecksum& checksum) {
                    checksum.value += checksum.tick >= 300 ? 1 : 0;
                  }));
  playing.seek(max_log_tick);
  EXPECT_THAT(playing.replay.mismatch().value_or(Replay::Mismatch{}).message(),
              HasSubstr("tick 300 differs from the log's, and last agreed at tick 240"));
  EXPECT_EQ(playing.game->checksum(), recorded.final_checksum);
}

TEST_P(ReplayOf, PlaysUpToDamageAndCanGoBackFromIt) {
  const std::vector<Frame> frames = frames_playing_through(arena_game(), recorded.log);
  std::size_t middle = log_prefix_bytes;
  while (middle < recorded.log.size() / 2) middle += first_record(Bytes(recorded.log).subspan(middle)).size;
  recorded.log[middle + 2] ^= 1;

  Playing playing(arena_game(), recorded.log);
  EXPECT_EQ(playing.replay.look_ahead(1'000'000).error().code, "log_damaged");
  EXPECT_THAT(playing.replay.seek(max_log_tick, 1'000'000).error().message,
              HasSubstr("byte " + std::to_string(middle)));
  EXPECT_EQ(playing.replay.tick(), playing.replay.last_tick());
  playing.seek(100);
  EXPECT_EQ(playing.game->frame(), frames[100]);
}

TEST_P(ReplayOf, RefusesAnotherGameVersionOrSchema) {
  const auto refusal = [&](const std::function<void(LogHeader&)>& change) -> std::string {
    GrowingLog log(with_changed<LogHeader>(recorded.log, change));
    const auto game = ReplayedSchemaGame::for_log(arena_game(), read_header(log).value());
    if (!game) return game.error().code;
    const auto replay = Replay::open(log, **game);
    return replay ? "" : replay.error().code;
  };
  EXPECT_EQ(refusal([](LogHeader&) {}), "");
  EXPECT_EQ(refusal([](LogHeader& header) { header.game = "chess"; }), "game_mismatch");
  EXPECT_EQ(refusal([](LogHeader& header) { header.game_version = "2"; }), "version_mismatch");
  EXPECT_EQ(refusal([](LogHeader& header) { ++header.schema_hash; }), "schema_mismatch");
  EXPECT_EQ(refusal([](LogHeader& header) { header.repeat_mask.push_back(0); }), "schema_mismatch");
  EXPECT_EQ(refusal([](LogHeader& header) { header.capacity = max_log_seats; }), "schema_mismatch");
}

TEST_P(ReplayOf, SurvivesNoiseInRecordsWithGoodChecksums) {
  int refused = 0;
  int differing = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Random random(seed);
    Playing playing(
        arena_game(), rewritten(recorded.log, [&](Buffer& body) {
          const auto type = static_cast<RecordType>(body[0]);
          if (type == RecordType::header || random.integer(0, type == RecordType::checkpoint ? 1 : 400) != 0) return;
          body[random.next() % body.size()] = static_cast<std::uint8_t>(random.next());
        }));
    const bool readable = playing.replay.look_ahead(1'000'000).has_value();
    const bool played = playing.replay.seek(700, 1'000'000) && playing.replay.seek(0, 1'000'000) &&
                        playing.replay.seek(max_log_tick, 1'000'000);
    refused += readable && played ? 0 : 1;
    differing += playing.replay.mismatch() ? 1 : 0;
  }
  EXPECT_GT(refused, 0);
  EXPECT_GT(differing, 0);
}

TEST(Replay, JumpsToARoomsCheckpointsWithOrWithoutLagCompensation) {
  const Game tally = Game::from(detail::game_type<rollback::testing::Tally>()).value();
  for (const Game* game : {&arena_game(), &tally}) {
    const RecordedRun run = record_run(NetcodeModel::authoritative, *game, 3000);
    Playing playing(*game, run.log);
    playing.look_ahead();
    // A checkpoint comes every 600 ticks.
    EXPECT_EQ(playing.seek(3000, 700), 1);
    EXPECT_EQ(playing.game->checksum(), run.final_checksum);
    EXPECT_FALSE(playing.replay.mismatch());
  }
}

TEST(Replay, KeepsFewStatesOfALongLogAndStillGoesBackQuickly) {
  const Game tally = Game::from(detail::game_type<rollback::testing::Tally>()).value();
  constexpr TickNumber ticks = 20'000;
  Playing playing(tally, record_run(NetcodeModel::p2p, tally, ticks).log);
  playing.seek(12'345);
  const Frame frame = playing.game->frame();
  playing.seek(ticks);
  EXPECT_LE(playing.replay.saved_states(), ReplayStates::max_states);
  EXPECT_EQ(playing.seek(12'345, 2 * ticks / ReplayStates::max_states), 1);
  EXPECT_EQ(playing.game->frame(), frame);
}

TEST(Replay, LargeStatesThinOutSooner) {
  const LogReader reader(LogHeader{.repeat_mask = {0}}, 0);
  ReplayStates states({0, reader}, 1);
  for (TickNumber tick = 1; tick <= 16; ++tick) {
    if (states.wants(tick)) states.add({tick, reader, {}, Buffer(ReplayStates::max_bytes / 4)});
  }
  EXPECT_EQ(states.size(), 5);
  EXPECT_EQ(states.nearest(11).tick, 8);
}

}  // namespace
}  // namespace tickline::testing
