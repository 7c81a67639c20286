#include "relay_client/log_follower.hpp"

namespace tickline::relay {
namespace {

constexpr std::size_t max_early_pieces = 512;
constexpr Duration gap_patience = 50ms;

}  // namespace

std::optional<Read> LogFollower::resume(std::uint64_t log_bytes) {
  if (!reader_ || checkpoint_missing_ > 0) return std::nullopt;
  diverged_ |= log_bytes < reader_->offset();
  if (diverged_ || reader_->block().empty()) return std::nullopt;
  reader_->drop_unread();
  unread_.clear();
  early_.clear();
  asked_at_.reset();
  received_ = reader_->block_offset();
  compare_end_ = reader_->offset();
  return Read{Read::From::offset, received_};
}

bool LogFollower::handle_start(const Start& start) {
  if (reader_ || start.state_bytes > max_unread_bytes || (start.offset == 0 && start.state_bytes != 0)) return false;
  reader_ = start.offset == 0 ? LogReader(hasher_) : LogReader(header_, start.offset, hasher_);
  received_ = start.offset;
  checkpoint_missing_ = start.state_bytes;
  return true;
}

bool LogFollower::handle_state_piece(const StatePiece& piece) {
  // Until the `Start`, what comes answers an earlier read.
  if (!reader_) return true;
  if (piece.bytes.size() > checkpoint_missing_) return false;
  checkpoint_.insert(checkpoint_.end(), piece.bytes.begin(), piece.bytes.end());
  checkpoint_missing_ -= piece.bytes.size();
  return true;
}

bool LogFollower::handle_piece(const Piece& piece, TimePoint now) {
  if (!reader_ || diverged_ || piece.offset + piece.bytes.size() <= received_) return true;
  if (piece.offset > received_) {
    if (early_.size() < max_early_pieces) early_.try_emplace(piece.offset, piece.bytes.begin(), piece.bytes.end());
    return true;
  }
  take(piece);
  while (!early_.empty() && early_.begin()->first <= received_) {
    take({early_.begin()->first, early_.begin()->second});
    early_.erase(early_.begin());
  }
  progress_at_ = now;
  asked_at_.reset();
  return received_ <= reader_->offset() + max_unread_bytes;
}

void LogFollower::take(const Piece& piece) {
  if (!reader_ || piece.offset + piece.bytes.size() <= received_) return;
  Bytes fresh = piece.bytes.subspan(static_cast<std::size_t>(received_ - piece.offset));
  const std::uint64_t start = std::exchange(received_, received_ + fresh.size());
  if (start < compare_end_) {
    const Bytes held = reader_->block().last(static_cast<std::size_t>(compare_end_ - start));
    const std::size_t overlap = std::min(held.size(), fresh.size());
    diverged_ |= !std::ranges::equal(held.first(overlap), fresh.first(overlap));
    fresh = fresh.subspan(overlap);
  }
  if (unread_.empty() && reader_->fed_offset() - reader_->offset() < max_piece_bytes) {
    reader_->feed(fresh);
  } else {
    unread_.emplace_back(fresh.begin(), fresh.end());
  }
}

std::optional<Read> LogFollower::poll_gap(std::uint64_t log_bytes, Duration round_trip, TimePoint now) {
  const Duration patience = round_trip + gap_patience;
  const bool tail_is_lost = log_bytes > received_ && now - progress_at_ > patience;
  if (!reader_ || (early_.empty() && !tail_is_lost) || (asked_at_ && now - *asked_at_ < patience)) return std::nullopt;
  asked_at_ = now;
  return Read{Read::From::gap, received_};
}

Result<LogRecord> LogFollower::next() {
  if (!reader_ || !in_step() || checkpoint_missing_ > 0) return LogRecord{};
  while (true) {
    auto record = reader_->next();
    if (!record || !std::holds_alternative<std::monostate>(*record) || unread_.empty()) return record;
    reader_->feed(unread_.front());
    unread_.pop_front();
  }
}

}  // namespace tickline::relay
