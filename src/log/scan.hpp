#pragma once

#include "log/cursor.hpp"
#include "log/index.hpp"

namespace tickline {

/// All that a writer needs to carry on with a log.
struct LogScan {
  LogHeader header;
  Roster roster;
  /// Up to the end of the last good record, and the torn tail behind that.
  std::uint64_t size = 0;
  std::uint64_t torn_bytes = 0;
  /// See `LogReader::block`.
  Buffer block;
  std::uint64_t epoch = 0;
  LogIndex index;
  /// The last that has a checkpoint.
  std::optional<EntryPoint> checkpoint;
  /// Set if the match is over, even when the last head is missing.
  std::optional<EndReason> end;
  bool has_last_head = false;
};

/// Checks a whole log after a crash. Bad bytes are a torn tail if no later head says that they had been synced, and
/// otherwise an error. The code `log_unborn` means that not even the header had been.
Result<LogScan> scan_log(LogSource& log, const Crypto& crypto);

}  // namespace tickline
