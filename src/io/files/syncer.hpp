#pragma once

#include "io/files/disk_options.hpp"
#include "io/files/files.hpp"
#include "io/files/log_state.hpp"
#include "io/files/worker.hpp"

namespace tickline::io {

/// Syncs all live logs in rounds, on a thread of its own, and moves those that have ended. Its end is a last round.
class Syncer {
 public:
  /// Both outlive it.
  Syncer(const LogPaths& paths, const DiskOptions& options);

  /// Until it is closed or retired, and synced.
  void watch(std::shared_ptr<LogState> log);
  /// On the caller's thread. Returns 0 or an `errno` value.
  int sync_now(const Descriptor& file) const;

 private:
  struct Watched {
    std::shared_ptr<LogState> log;
    Descriptor file;
    /// Its name in the folder is durable.
    bool named = false;
    /// What this round will make durable, unless it has met an error.
    std::uint64_t goal = 0;
    int error = 0;
  };

  Duration run_round();
  void take_arrivals();
  int start_writing(Watched& each) const;
  /// True when there is nothing more to do for it.
  bool settle(const LogState& log) const;
  void finish();

  const LogPaths* paths_;
  const DiskOptions* options_;
  std::mutex arrivals_mutex_;
  std::vector<std::shared_ptr<LogState>> arrivals_;
  /// These two are the worker's alone.
  std::vector<Watched> watched_;
  std::vector<Watched*> dirty_;
  Worker worker_;
};

}  // namespace tickline::io
