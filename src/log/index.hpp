#pragma once

#include "log/records.hpp"
#include "log/store.hpp"

namespace tickline {

/// A log's entry points. It thins out evenly as the log grows, so its size is bounded.
class LogIndex {
 public:
  static constexpr std::size_t max_entries = 512;

  LogIndex() = default;
  explicit LogIndex(std::vector<EntryPoint> entries) : entries_(std::move(entries)) {}

  void add(const EntryPoint& entry);
  /// The last from which `tick` will be read; nothing if only the log's start will do.
  std::optional<EntryPoint> before(TickNumber tick) const;
  const std::vector<EntryPoint>& entries() const { return entries_; }

 private:
  std::vector<EntryPoint> entries_;
  std::uint64_t offered_ = 0;
  std::uint64_t stride_ = 1;
};

struct LogTrailer {
  LogEnd end;
  TickNumber last_tick = 0;
};

/// Reads only the log's last few bytes. Nothing if it has not ended, or they are damaged.
std::optional<LogTrailer> read_trailer(LogSource& log);

}  // namespace tickline
