#include "log/verify.hpp"

#include <deque>
#include <map>

#include "log/recent_heads.hpp"

namespace tickline {
namespace {

class Verifier {
 public:
  Verifier(const LogReader& reader, const Crypto& crypto) : reader_(&reader), crypto_(&crypto) {}

  Result<> check(const LogRecord& record) {
    if (std::holds_alternative<NextTick>(record)) return check_tick();
    if (const auto* end = std::get_if<LogEnd>(&record)) verdict_.end = end->reason;
    if (const auto* head = std::get_if<Head>(&record)) return check_head(*head);
    if (const auto* vouch = std::get_if<Vouch>(&record)) return check_vouch(*vouch);
    return {};
  }

  LogVerdict finish() {
    verdict_.header = reader_->header();
    verdict_.last_tick = reader_->roster().tick();
    if (!reader_->ended()) verdict_.end.reset();
    return std::move(verdict_);
  }

 private:
  /// Both ends are included.
  struct Run {
    TickNumber first = 0;
    TickNumber last = 0;
  };
  struct Sitter {
    std::size_t player = 0;
    /// Ticks played that a vouch may yet cover.
    std::deque<Run> open;
  };

  Result<> check_tick() {
    const Roster& roster = reader_->roster();
    sitters_.resize(roster.places().size());
    for (const SeatEvent& event : roster.events()) {
      if (event.change != SeatChange::join) continue;
      const auto has_key = [&](Seat seat) { return roster.place(seat).key == event.key; };
      if (reader_->header().model == NetcodeModel::relay && std::ranges::count_if(roster.taken(), has_key) > 1)
        return refuse("one key has two seats");
      const auto [known, is_new] = players_.try_emplace(event.key, verdict_.players.size());
      if (is_new) verdict_.players.push_back({.key = event.key});
      verdict_.players[known->second].seat = event.seat;
      sitters_[index_of(event.seat)] = {.player = known->second};
    }
    for (const Seat seat : roster.taken()) {
      if (roster.place(seat).missing == 0) count_played(seat, roster.tick());
    }
    for (const LoggedCommand& command : roster.commands()) count_played(command.seat, roster.tick());
    return {};
  }

  void count_played(Seat seat, TickNumber tick) {
    Sitter& sitter = sitters_[index_of(seat)];
    if (!sitter.open.empty() && sitter.open.back().last == tick) return;
    if (sitter.open.empty() || sitter.open.back().last + 1 != tick) sitter.open.push_back({tick, tick});
    sitter.open.back().last = tick;
    ++verdict_.players[sitter.player].ticks_played;
    ++verdict_.players[sitter.player].ticks_unvouched;
  }

  Result<> check_head(const Head& head) {
    if (!crypto_->verify(reader_->header().server_key, head.signed_bytes(reader_->header()), head.signature))
      return refuse("the server did not sign the block that ends there");
    heads_.add(reader_->record_offset(), head);
    verdict_.signed_to = head.tick;
    return {};
  }

  Result<> check_vouch(const Vouch& vouch) {
    const RecentHeads::Entry* head = heads_.find(vouch.head_offset);
    const Roster& roster = reader_->roster();
    if (head == nullptr || !roster.has(vouch.seat)) return refuse("a vouch names no recent head, or a free seat");
    if (!crypto_->verify(roster.place(vouch.seat).key, vouch.signed_bytes(head->digest), vouch.signature)) {
      return refuse("the player in seat " + std::to_string(index_of(vouch.seat)) + " saw another log up to tick " +
                    std::to_string(head->tick));
    }
    Sitter& sitter = sitters_[index_of(vouch.seat)];
    PlayerVerdict& player = verdict_.players[sitter.player];
    player.vouched_to = std::max(player.vouched_to, head->tick);
    while (!sitter.open.empty() && sitter.open.front().first <= head->tick) {
      Run& run = sitter.open.front();
      const TickNumber covered = std::min(run.last, head->tick) + 1 - std::max(run.first, vouch.from_tick);
      player.ticks_unvouched -= static_cast<std::uint64_t>(std::max<TickNumber>(covered, 0));
      run.first = head->tick + 1;
      if (run.first > run.last) sitter.open.pop_front();
    }
    return {};
  }

  std::unexpected<Error> refuse(const std::string& what) const {
    return fail("log_forged", "the log fails at byte " + std::to_string(reader_->record_offset()) + ", after tick " +
                                  std::to_string(reader_->roster().tick()) + ": " + what);
  }

  const LogReader* reader_;
  const Crypto* crypto_;
  LogVerdict verdict_;
  RecentHeads heads_;
  std::map<PublicKey, std::size_t> players_;
  /// By seat.
  std::vector<Sitter> sitters_;
};

}  // namespace

Result<LogVerdict> verify_log(LogSource& log, const Crypto& crypto) {
  LogCursor cursor(log, LogReader(&crypto));
  Verifier verifier(cursor.reader(), crypto);
  while (true) {
    const auto record = cursor.next();
    if (!record) return std::unexpected(record.error());
    if (std::holds_alternative<std::monostate>(*record)) break;
    if (const auto checked = verifier.check(*record); !checked) return std::unexpected(checked.error());
  }
  if (const auto whole = cursor.check_whole(); !whole) return std::unexpected(whole.error());
  return verifier.finish();
}

}  // namespace tickline
