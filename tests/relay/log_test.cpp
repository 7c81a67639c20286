#include <gmock/gmock.h>

#include "log/archive.hpp"
#include "log/framing.hpp"
#include "log/tick_inputs.hpp"
#include "log/verify.hpp"
#include "sim/disk.hpp"
#include "sim/fake_crypto.hpp"

namespace tickline {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

/// Logs random players, and remembers each tick as a game would be given it.
struct Scribe {
  explicit Scribe(std::uint64_t seed, std::size_t bytes = 3)
      : random(seed),
        disk(seed),
        crypto(seed),
        archive(disk, crypto, key, [this](std::string_view line) { lines.emplace_back(line); }),
        log(archive.create({.game = "test", .tick_rate = 20, .capacity = 5, .repeat_mask = Buffer(bytes, 0x7f)}, now)
                .value()),
        id(log->id) {}

  LogWriter& writer() { return log->writer; }
  Buffer& bytes() { return disk.files.at(id).bytes; }

  void add_tick() {
    const std::size_t size = writer().header().repeat_mask.size();
    std::vector<SeatEvent> events;
    std::vector<Buffer> controls(5);
    std::vector<LoggedCommand> commands;
    const Buffer command(static_cast<std::size_t>(random.integer(0, 300)), static_cast<std::uint8_t>(random.next()));
    for (std::size_t index = 0; index < controls.size(); ++index) {
      const auto seat = static_cast<Seat>(index);
      bool taken = writer().roster().has(seat);
      if (random.chance(Fixed{taken ? 1 : 20} / 100)) {
        events.push_back({seat, taken ? SeatChange::leave : SeatChange::join, FakeSigner(index + 1).public_key()});
        taken = !taken;
      }
      if (!taken || random.chance(0.1)) continue;
      if (random.chance(0.03)) events.push_back({seat, static_cast<SeatChange>(random.integer(2, 4))});
      if (random.chance(0.03)) commands.push_back({seat, command});
      controls[index].resize(size);
      for (std::uint8_t& byte : controls[index])
        byte = random.chance(0.2) ? static_cast<std::uint8_t>(random.next()) : 1;
    }
    const std::vector<Bytes> views(controls.begin(), controls.end());
    writer().add_tick({events, views, commands});
    TickInputs& inputs = ticks[writer().roster().tick()];
    inputs.assign(writer().roster(), size);
    for (const Seat seat : writer().roster().taken()) {
      if (!controls[index_of(seat)].empty()) {
        EXPECT_THAT(controls[index_of(seat)], ::testing::ElementsAreArray(writer().roster().controls(seat)));
      }
    }
  }

  void play(int count) {
    for (int i = 0; i < count; ++i) {
      add_tick();
      if (writer().roster().tick() % 50 == 0) writer().add_checkpoint(as_bytes("state"));
      ASSERT_TRUE(writer().flush());
      disk.advance(now += 50ms);
    }
  }

  void vouch(Seat seat, TickNumber from) {
    const EntryPoint entry = writer().add_entry_point();
    Vouch vouch{.seat = seat, .from_tick = from, .head_offset = entry.offset};
    vouch.signature =
        FakeSigner(index_of(seat) + 1).sign(vouch.signed_bytes(writer().heads().find(entry.offset)->digest));
    writer().add(vouch);
  }

  void finish() {
    writer().end(EndReason::closed);
    ASSERT_TRUE(writer().flush());
  }

  void restart() {
    log.reset();
    archive.recover([this](FoundLog found) { log = archive.resume(std::move(found)); });
  }

  /// The last tick read. Each must be the one that was written.
  TickNumber read_back(LogReader reader = LogReader()) {
    LogInMemory source(bytes());
    LogCursor cursor(source, std::move(reader));
    TickInputs inputs;
    for (auto record = cursor.next(); !std::holds_alternative<std::monostate>(record.value()); record = cursor.next()) {
      if (!std::holds_alternative<NextTick>(*record)) continue;
      inputs.assign(cursor.reader().roster(), cursor.reader().header().repeat_mask.size());
      EXPECT_TRUE(inputs == ticks.at(inputs.number)) << "tick " << inputs.number;
    }
    EXPECT_TRUE(cursor.check_whole());
    return inputs.number;
  }

  Result<LogVerdict> verify(Bytes changed) const {
    LogInMemory source(changed);
    return verify_log(source, crypto);
  }

  Random random;
  TimePoint now;
  SimulatedDisk disk;
  FakeCrypto crypto;
  FakeSigner key{99};
  std::vector<std::string> lines;
  Archive archive;
  std::optional<OpenLog> log;
  std::string id;
  std::map<TickNumber, TickInputs> ticks;
};

std::vector<Buffer> bodies_of(Bytes log) {
  std::vector<Buffer> bodies;
  for (Bytes rest = log.subspan(log_prefix_bytes); !rest.empty(); rest = rest.subspan(first_record(rest).size))
    bodies.emplace_back(first_record(rest).body.begin(), first_record(rest).body.end());
  return bodies;
}

/// With every CRC right, as a forger would leave it.
Buffer log_of(Bytes original, const std::vector<Buffer>& bodies) {
  Buffer log(original.begin(), original.begin() + log_prefix_bytes);
  for (const Buffer& body : bodies) append_record(log, body);
  return log;
}

TEST(Log, CrcMatchesThePublishedCheckValues) {
  EXPECT_EQ(crc32c(as_bytes("123456789")), 0xe3069283);
  EXPECT_EQ(crc32c(Buffer(32, 0xff)), 0x62a8ab43U);
}

TEST(Log, ReadsBackWholeAndFromAnyTick) {
  for (const std::size_t size : {1UL, 2UL, 8UL, 9UL, 256UL}) {
    Scribe scribe(size, size);
    scribe.play(420);
    scribe.finish();
    EXPECT_EQ(scribe.read_back(LogReader(&scribe.crypto)), 420);

    LogInMemory source(scribe.bytes());
    const LogTrailer trailer = read_trailer(source).value();
    EXPECT_EQ(trailer.last_tick, 420);
    const LogIndex index(trailer.end.index);
    EXPECT_FALSE(index.before(50));
    for (const TickNumber tick : {51, 100, 101, 420}) {
      const EntryPoint entry = index.before(tick).value();
      EXPECT_EQ(entry.tick, (tick - 1) / 50 * 50);
      EXPECT_EQ(scribe.read_back({scribe.writer().header(), entry.offset, &scribe.crypto}), 420);
    }
  }
}

TEST(Log, IndexStaysBoundedAndEven) {
  LogIndex index;
  for (TickNumber i = 0; i < 100'000; ++i) index.add({i * 600, static_cast<std::uint64_t>(i)});
  EXPECT_LE(index.entries().size(), LogIndex::max_entries);
  for (TickNumber tick = 1; tick < 60'000'000; tick += 777'777)
    EXPECT_LE(tick - index.before(tick).value().tick, 256 * 600);
}

TEST(Log, MissingControlsAreRepeatedWithoutPressesAndThenReleased) {
  Roster roster({.tick_rate = 20, .repeat_mask = {0x0f}});
  BitWriter out;
  const std::array join{SeatEvent{Seat{0}}};
  const std::array<Bytes, 1> controls{as_bytes("\x93")};
  roster.write_tick(out, {join, controls});
  std::vector<int> seen;
  for (int i = 0; i < 7; ++i) {
    roster.write_tick(out, {});
    seen.push_back(roster.controls(Seat{0})[0]);
  }
  EXPECT_THAT(seen, ::testing::ElementsAre(3, 3, 3, 3, 3, 0, 0));
}

TEST(Log, APowerLossKeepsEveryDurableTick) {
  int torn = 0;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE(seed);
    Scribe scribe(seed);
    scribe.disk.sync_interval = 2s;
    for (int round = 0; round < 4; ++round) {
      scribe.play(scribe.random.integer(1, 90));
      const TickNumber durable = scribe.writer().durable_tick();
      scribe.log.reset();
      scribe.disk.lose_power();
      scribe.restart();
      ASSERT_TRUE(scribe.log) << ::testing::PrintToString(scribe.lines);
      EXPECT_GE(scribe.writer().sealed_tick(), durable);
    }
    scribe.finish();
    EXPECT_EQ(scribe.read_back(), scribe.writer().sealed_tick());
    EXPECT_TRUE(scribe.verify(scribe.bytes()));
    torn += static_cast<int>(scribe.lines.size());
  }
  EXPECT_GT(torn, 100);
}

TEST(Log, DamageBeforeTheTailIsReportedAndTheFileKept) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Scribe scribe(seed);
    scribe.play(200);
    scribe.bytes()[seed == 1 ? 0 : scribe.random.next() % (scribe.bytes().size() / 2)] ^= 0x40;
    const Buffer damaged = scribe.bytes();
    scribe.restart();
    EXPECT_FALSE(scribe.log) << seed;
    EXPECT_EQ(scribe.disk.files.at(scribe.id).shelf, SimulatedDisk::Shelf::aside);
    EXPECT_EQ(scribe.bytes(), damaged);
    EXPECT_THAT(scribe.lines,
                ::testing::ElementsAre(ContainsRegex("set aside, as .*(at byte [0-9]+|starts otherwise)")));
  }
}

TEST(Log, ACommandThatLooksLikeAHeadDoesNotTurnATornTailIntoDamage) {
  Scribe scribe(2);
  scribe.play(25);
  const std::size_t synced = scribe.bytes().size();
  BitWriter out;
  Buffer fake;
  append_record(fake, encode_record(out, Head{.durable_bytes = synced + 1}));
  scribe.writer().add_tick({.commands = std::array{LoggedCommand{scribe.writer().roster().taken().front(), fake}}});
  ASSERT_TRUE(scribe.writer().flush());
  scribe.bytes().pop_back();
  scribe.restart();
  ASSERT_TRUE(scribe.log);
  EXPECT_EQ(scribe.writer().sealed_tick(), 25);
}

TEST(Log, OneFromALaterVersionIsSetAsideUnread) {
  Scribe scribe(1);
  scribe.play(5);
  scribe.bytes()[log_magic.size()] = 2;
  scribe.restart();
  EXPECT_THAT(scribe.lines, ::testing::ElementsAre(HasSubstr("has version 2")));
}

TEST(Log, ACrashWhileEndingIsFinishedOnTheNextStart) {
  Scribe scribe(3);
  scribe.play(30);
  scribe.finish();
  scribe.disk.files.at(scribe.id).shelf = SimulatedDisk::Shelf::live;
  scribe.bytes().resize(scribe.bytes().size() - 10);
  scribe.restart();
  EXPECT_FALSE(scribe.log);
  EXPECT_EQ(scribe.disk.files.at(scribe.id).shelf, SimulatedDisk::Shelf::retired);
  EXPECT_EQ(scribe.verify(scribe.bytes()).value().end, EndReason::closed);
}

TEST(Log, AFailedWriteLosesNothing) {
  Scribe scribe(4);
  scribe.play(19);
  scribe.disk.full = true;
  scribe.add_tick();
  EXPECT_EQ(scribe.writer().flush().error().code, "disk_full");
  EXPECT_EQ(scribe.writer().sealed_tick(), 19);
  scribe.disk.full = false;
  scribe.play(30);
  EXPECT_EQ(scribe.read_back(LogReader(&scribe.crypto)), 50);
}

TEST(Log, AnyChangedByteFailsVerification) {
  Scribe scribe(5);
  scribe.play(45);
  scribe.finish();
  for (std::size_t at = 0; at < scribe.bytes().size(); ++at) {
    Buffer changed = scribe.bytes();
    changed[at] ^= static_cast<std::uint8_t>(1U << at % 8);
    EXPECT_FALSE(scribe.verify(changed)) << "byte " << at;
  }
}

TEST(Log, ChangingRemovingOrMovingARecordFailsVerificationAtItsPlace) {
  Scribe scribe(6);
  scribe.play(70);
  scribe.vouch(scribe.writer().roster().taken().front(), 1);
  scribe.finish();
  const std::vector<Buffer> bodies = bodies_of(scribe.bytes());
  ASSERT_TRUE(scribe.verify(log_of(scribe.bytes(), bodies)));
  for (std::size_t at = 0; at + 1 < bodies.size(); ++at) {
    std::vector<std::vector<Buffer>> forgeries(4, bodies);
    forgeries[0][at].back() ^= 1;
    forgeries[1].erase(forgeries[1].begin() + static_cast<std::ptrdiff_t>(at));
    std::swap(forgeries[2][at], forgeries[2][at + 1]);
    forgeries[3].insert(forgeries[3].begin() + static_cast<std::ptrdiff_t>(at), bodies[at]);
    for (const auto& forgery : forgeries) {
      if (forgery == bodies) continue;
      const auto verdict = scribe.verify(log_of(scribe.bytes(), forgery));
      ASSERT_FALSE(verdict) << "record " << at;
      EXPECT_THAT(verdict.error().message, ContainsRegex("at byte [0-9]+"));
    }
  }
}

TEST(Log, AServerThatRewritesHistoryLosesThePlayersVouches) {
  Scribe honest(7);
  Scribe liar(7);
  honest.play(30);
  liar.play(29);
  liar.writer().add_tick({});
  const Seat seat = honest.writer().roster().taken().front();
  honest.vouch(seat, 1);
  honest.finish();
  const auto bodies = bodies_of(honest.bytes());
  Vouch stolen = decode_record<Vouch>(bodies[bodies.size() - 3]).value();
  stolen.head_offset = liar.writer().add_entry_point().offset;
  liar.writer().add(stolen);
  liar.finish();
  EXPECT_THAT(liar.verify(liar.bytes()).error().message, HasSubstr("saw another log up to tick 30"));
}

TEST(Log, VerificationSaysWhatEachPlayerVouchedFor) {
  Scribe scribe(8);
  const std::array joins{SeatEvent{Seat{0}, SeatChange::join, FakeSigner(1).public_key()},
                         SeatEvent{Seat{1}, SeatChange::join, FakeSigner(2).public_key()}};
  const std::array<Bytes, 2> controls{as_bytes("abc"), as_bytes("def")};
  for (int tick = 1; tick <= 45; ++tick) {
    scribe.writer().add_tick({tick == 1 ? std::span(joins) : std::span<const SeatEvent>(), controls});
    if (tick == 30) scribe.vouch(Seat{0}, 11);
  }
  ASSERT_TRUE(scribe.writer().flush());
  const LogVerdict verdict = scribe.verify(scribe.bytes()).value();
  EXPECT_EQ(verdict.last_tick, 45);
  EXPECT_EQ(verdict.signed_to, 40);
  EXPECT_FALSE(verdict.end);
  EXPECT_THAT(verdict.players, ::testing::ElementsAre(::testing::FieldsAre(joins[0].key, Seat{0}, 30, 45, 25),
                                                      ::testing::FieldsAre(joins[1].key, Seat{1}, 0, 45, 45)));
}

TEST(Log, RandomRecordsNeverPassForMoreThanTheyAre) {
  Scribe scribe(9);
  scribe.play(120);
  scribe.finish();
  const std::vector<Buffer> bodies = bodies_of(scribe.bytes());
  for (int round = 0; round < 1500; ++round) {
    std::vector<Buffer> changed = bodies;
    Buffer& body = changed[scribe.random.next() % changed.size()];
    for (int i = scribe.random.integer(1, 4); i > 0; --i)
      body[scribe.random.next() % std::min<std::size_t>(body.size(), 12)] =
          static_cast<std::uint8_t>(scribe.random.next());
    if (scribe.random.chance(0.3)) body.resize(1 + scribe.random.next() % (2 * body.size()));
    EXPECT_EQ(scribe.verify(log_of(scribe.bytes(), changed)).has_value(), changed == bodies) << round;
  }
}

}  // namespace
}  // namespace tickline
