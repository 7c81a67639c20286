#include "log/index.hpp"

#include "log/framing.hpp"

namespace tickline {

void LogIndex::add(const EntryPoint& entry) {
  const std::uint64_t number = offered_++;
  if (number % stride_ != 0) return;
  if (entries_.size() == max_entries) {
    for (std::size_t i = 0; i < max_entries / 2; ++i) entries_[i] = entries_[2 * i];
    entries_.resize(max_entries / 2);
    stride_ *= 2;
  }
  entries_.push_back(entry);
}

std::optional<EntryPoint> LogIndex::before(TickNumber tick) const {
  const auto after = std::ranges::lower_bound(entries_, tick, {}, &EntryPoint::tick);
  if (after == entries_.begin()) return std::nullopt;
  return *std::prev(after);
}

std::optional<LogTrailer> read_trailer(LogSource& log) {
  constexpr std::size_t length_bytes = 4;
  constexpr std::size_t behind_length = record_crc_bytes + Head::record_bytes;
  Buffer tail(static_cast<std::size_t>(std::min<std::uint64_t>(log.size(), LogIndex::max_entries * 20 + 256)));
  const auto count = log.read(log.size() - tail.size(), tail);
  if (!count || *count != tail.size() || tail.size() < length_bytes + behind_length) return std::nullopt;

  const auto head = decode_record<Head>(first_record(Bytes(tail).last(Head::record_bytes)).body);
  const std::uint64_t body_bytes = BitReader(Bytes(tail).last(length_bytes + behind_length)).read(32) + length_bytes;
  const std::uint64_t span = (bits_for(body_bytes) + 6) / 7 + body_bytes + behind_length;
  if (!head || span > tail.size()) return std::nullopt;
  auto end = decode_record<LogEnd>(first_record(Bytes(tail).last(static_cast<std::size_t>(span))).body);
  if (!end) return std::nullopt;
  return LogTrailer{*std::move(end), head->tick};
}

}  // namespace tickline
