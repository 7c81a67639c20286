#include "session/bulk.hpp"

namespace tickline::rollback {

void BulkSender::add(Bytes message) {
  while (!message.empty()) {
    const Bytes part = message.first(std::min(message.size(), chunk_bytes));
    message = message.subspan(part.size());
    chunks_.push_back({.bytes = {part.begin(), part.end()}, .last = message.empty()});
  }
}

std::optional<std::size_t> BulkSender::find_due(Duration patience, TimePoint now) const {
  for (std::size_t i = 0; i < std::min(chunks_.size(), chunk_window); ++i) {
    const Chunk& chunk = chunks_[i];
    if (!chunk.acked && (!chunk.sent_at || now - *chunk.sent_at >= patience)) return i;
  }
  return std::nullopt;
}

void BulkSender::write_due(BitWriter& out, Duration patience, TimePoint now) {
  const auto due = find_due(patience, now);
  if (!due) return;
  Chunk& chunk = chunks_[*due];
  chunk.sent_at = now;
  write_item(out, Item::chunk);
  out.write_varint(first_number_ + *due);
  out.write_flag(chunk.last);
  out.write_sized(chunk.bytes);
}

void BulkSender::read_ack(BitReader& in) {
  const std::uint64_t next = in.read_varint();
  const std::uint64_t held = read_word(in);
  if (!in.ok()) return;
  for (; first_number_ < next && !chunks_.empty(); ++first_number_) chunks_.pop_front();
  if (first_number_ != next) return;
  for (std::size_t i = 0; i < std::min(chunks_.size(), chunk_window); ++i) chunks_[i].acked |= (held >> i & 1) != 0;
}

void BulkReceiver::read_chunk(BitReader& in) {
  const std::uint64_t ahead = in.read_varint() - next_number_;
  Chunk chunk{.last = in.read_flag()};
  chunk.bytes.resize(static_cast<std::size_t>(in.read_varint(chunk_bytes)));
  for (std::uint8_t& byte : chunk.bytes) byte = static_cast<std::uint8_t>(in.read(8));
  ack_due_ = true;
  if (!in.ok() || ahead >= chunk_window || complete_.size() >= max_waiting) return;
  early_[(next_number_ + ahead) % chunk_window] = std::move(chunk);
  held_ |= std::uint64_t{1} << ahead;

  for (; (held_ & 1) != 0; held_ >>= 1, ++next_number_) {
    const Chunk next = std::exchange(early_[next_number_ % chunk_window], {});
    too_large_ |= message_.size() + next.bytes.size() > max_bulk_bytes;
    if (!too_large_) message_.insert(message_.end(), next.bytes.begin(), next.bytes.end());
    if (!next.last) continue;
    if (!std::exchange(too_large_, false) && !message_.empty()) complete_.push_back(std::move(message_));
    message_ = {};
  }
}

void BulkReceiver::write_ack(BitWriter& out) {
  ack_due_ = false;
  write_item(out, Item::chunk_ack);
  out.write_varint(next_number_);
  write_word(out, held_);
}

std::optional<Buffer> BulkReceiver::poll() {
  if (complete_.empty()) return std::nullopt;
  Buffer message = std::move(complete_.front());
  complete_.erase(complete_.begin());
  return message;
}

}  // namespace tickline::rollback
