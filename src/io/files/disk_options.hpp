#pragma once

#include <functional>
#include <string_view>

#include "base/time.hpp"

namespace tickline::io {

/// Which ended logs are kept. A 0 turns that limit off.
struct Retention {
  /// Since a log's last write.
  int days = 30;
  /// Live logs count, but are never deleted.
  std::uint64_t megabytes = 10'000;
};

struct DiskOptions {
  Retention retention;
  /// Gets lines for the operator, from any thread.
  std::function<void(std::string_view)> report = [](std::string_view /*line*/) {};

  Duration sync_interval = 200ms;
  Duration retention_interval = 10s;
  /// Past either of these, a log takes no more until its syncs catch up. The largest record alone is within both.
  Duration max_sync_lag = 5s;
  std::uint64_t max_unsynced_bytes = 48UL << 20;

  /// Stands in for `fdatasync`, and returns 0 or an `errno` value.
  std::function<int(int descriptor)> sync;
  /// False acts as a file system that can't tell whether a read would wait.
  bool cached_reads = true;
};

}  // namespace tickline::io
