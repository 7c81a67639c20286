#include "playback/replay.hpp"

namespace tickline {
namespace {

Buffer copy_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

LogReader without_buffered_bytes(LogReader reader) {
  reader.drop_unread();
  reader.feed({});
  // A copy, unlike a move, gives the room back.
  return {std::as_const(reader)};
}

}  // namespace

std::string Replay::Mismatch::message() const {
  return "the state at tick " + std::to_string(tick) + " differs from the log's" +
         (agreed_at ? ", and last agreed at tick " + std::to_string(*agreed_at) : "") +
         "; the game's rules have changed since, or it is not deterministic";
}

Result<Replay> Replay::open(LogSource& log, ReplayedGame& game) {
  LogCursor cursor(log);
  if (const auto first = cursor.next(); !first) return std::unexpected(first.error());
  if (!cursor.reader().has_header()) return std::unexpected(cursor.check_whole().error());
  if (const auto started = game.rules().start(cursor.reader().header()); !started)
    return std::unexpected(started.error());
  return Replay(log, game, without_buffered_bytes(cursor.reader()));
}

Replay::Replay(LogSource& log, ReplayedGame& game, const LogReader& after_header)
    : log_(&log),
      game_(&game),
      cursor_(log, after_header),
      tick_(after_header.roster().tick()),
      states_({tick_, after_header, {}, copy_of(game.rules().save())}, after_header.header().tick_rate),
      scout_(log, after_header),
      last_tick_(tick_) {}

Result<bool> Replay::look_ahead(int records) {
  for (; records > 0; --records) {
    const auto record = scout_.next();
    if (!record) return std::unexpected(record.error());
    if (std::holds_alternative<std::monostate>(*record)) {
      // A damaged length makes a record look as if its end were still to come.
      const Result<> whole = scout_.check_whole();
      if (!whole && read_trailer(*log_)) return fail("log_damaged", whole.error().message);
      return true;
    }
    if (std::holds_alternative<NextTick>(*record)) last_tick_ = scout_.reader().roster().tick();
    if (const auto* entry = std::get_if<EntryPoint>(&*record)) last_entry_ = *entry;
    if (std::holds_alternative<Checkpoint>(*record)) checkpoints_.add(last_entry_);
    if (std::holds_alternative<LogEnd>(*record)) ended_ = true;
  }
  return false;
}

Result<bool> Replay::seek(TickNumber target, int records) {
  target = std::clamp(target, header().first_tick - 1, max_log_tick);
  if (const auto taken = take_shortcut(target); !taken) return std::unexpected(taken.error());
  for (; records > 0 && !failure_; --records) {
    if (has_next_ && tick_ == target) return true;
    if (has_next_) step();
    const auto record = cursor_.next();
    if (record && std::holds_alternative<std::monostate>(*record)) return true;
    if (const Result<> handled = record ? handle(*record) : std::unexpected(record.error()); !handled)
      failure_ = handled.error();
  }
  if (failure_) return std::unexpected(*failure_);
  return false;
}

Result<> Replay::take_shortcut(TickNumber target) {
  const ReplayState& saved = states_.nearest(target);
  const TickNumber nearest = tick_ > target ? saved.tick : std::max(tick_, saved.tick);
  // Playing on is better than a short jump, as it checks the ticks on the way.
  const std::optional<EntryPoint> checkpoint = checkpoints_.before(target + 1);
  if (checkpoint && checkpoint != refused_checkpoint_ && checkpoint->tick > nearest + header().tick_rate) {
    if (jump_to(*checkpoint)) return {};
    refused_checkpoint_ = checkpoint;
  }
  return nearest == tick_ ? Result<>() : go_back_to(saved);
}

Result<> Replay::go_back_to(const ReplayState& state) {
  if (!game_->rules().load(state.game))
    return fail("bad_game", "the game refuses the state that it saved at tick " + std::to_string(state.tick));
  move_to(state.tick, state.reader, state.checksums);
  return {};
}

bool Replay::jump_to(const EntryPoint& checkpoint) {
  LogCursor cursor(*log_, LogReader(header(), checkpoint.offset));
  // A head and a roster come first.
  if (!cursor.next() || !cursor.next()) return false;
  const auto record = cursor.next();
  if (!record || !std::holds_alternative<Checkpoint>(*record)) return false;
  if (!game_->jump_to(std::get<Checkpoint>(*record).state)) return false;
  move_to(checkpoint.tick, cursor.reader(), {});
  return true;
}

void Replay::move_to(TickNumber tick, LogReader reader, const RecentChecksums& checksums) {
  cursor_ = LogCursor(*log_, std::move(reader));
  tick_ = tick;
  has_next_ = false;
  checksums_ = checksums;
  failure_.reset();
  agreed_at_.reset();
}

void Replay::step() {
  game_->rules().step(inputs_, nullptr);
  tick_ = inputs_.number;
  has_next_ = false;
  if (header().model == NetcodeModel::relay && tick_ % header().tick_rate == 0)
    checksums_.add(tick_, game_->checksum());
  if (states_.wants(tick_))
    states_.add({tick_, without_buffered_bytes(cursor_.reader()), checksums_, copy_of(game_->rules().save())});
}

Result<> Replay::handle(const LogRecord& record) {
  if (std::holds_alternative<NextTick>(record)) {
    inputs_.assign(cursor_.reader().roster(), header().repeat_mask.size());
    has_next_ = true;
  }
  if (const auto* logged = std::get_if<StateChecksum>(&record)) check(*logged);
  if (const auto* note = std::get_if<Note>(&record)) return game_->handle_note(note->bytes);
  if (const auto* checkpoint = std::get_if<Checkpoint>(&record)) return handle_checkpoint(checkpoint->state);
  return {};
}

Result<> Replay::handle_checkpoint(Bytes checkpoint) {
  const auto same = game_->pass(checkpoint);
  if (!same) return fail(same.error().code, same.error().message + " (" + cursor_.reader().place() + ")");
  // Before the first tick, it is what the log starts from.
  if (!*same && tick_ >= header().first_tick) note_mismatch(tick_);
  return {};
}

void Replay::check(const StateChecksum& logged) {
  const auto own = logged.tick == tick_ ? game_->checksum() : checksums_.find(logged.tick);
  if (!own) return;
  ++checksums_checked_;
  if (*own == logged.value) {
    agreed_at_ = logged.tick;
  } else {
    note_mismatch(logged.tick);
  }
}

void Replay::note_mismatch(TickNumber tick) {
  if (!mismatch_ || tick < mismatch_->tick) mismatch_ = {tick, agreed_at_};
}

}  // namespace tickline
