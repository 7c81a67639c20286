#pragma once

#include "io/files/disk_options.hpp"
#include "io/files/files.hpp"
#include "log/index.hpp"

// What the logs' folders hold. All of this waits for the disk.

namespace tickline::io {

struct LogEntry {
  std::string id;
  bool live = false;
  std::uint64_t bytes = 0;
  /// In whole blocks.
  std::uint64_t bytes_on_disk = 0;
  std::chrono::system_clock::time_point written_at;
};

/// The plain files that are named as logs, in no order and with `live` unset.
Result<std::vector<LogEntry>> find_logs_in(const std::filesystem::path& folder);
/// The live come first, by id, and then the ended, newest first.
Result<std::vector<LogEntry>> find_logs(const LogPaths& paths);

struct LogSummary {
  std::string id;
  bool live = false;
  std::uint64_t bytes = 0;
  /// Nothing if it is damaged.
  std::optional<LogHeader> header;
  /// Empty unless it was asked for, and the log has its end.
  LogIndex index;
};

/// The error's code is `file_not_found` if there is no such log.
Result<LogSummary> summarize_log(const LogPaths& paths, const std::string& id, bool with_index);

struct LogPage {
  std::vector<LogSummary> logs;
  std::size_t total = 0;
};

/// In the order of `find_logs`.
Result<LogPage> list_logs(const LogPaths& paths, std::size_t skip, std::size_t count);

/// Deletes the ended logs that are past the limits, oldest first, and says how many. One that is in use waits its turn.
Result<std::size_t> apply_retention(const LogPaths& paths, const Retention& retention,
                                    const std::function<bool(const std::string& id)>& in_use);

}  // namespace tickline::io
