#pragma once

#include <map>

#include "io/files/catalog.hpp"
#include "io/files/ready_reader.hpp"
#include "io/files/syncer.hpp"

namespace tickline::io {

/// The logs in a data folder, which it holds against other servers. Destroying it syncs them all.
class LogFolder final : public LogStore {
 public:
  /// Makes what is missing of the folders.
  static Result<std::unique_ptr<LogFolder>> open(const std::filesystem::path& data, DiskOptions options);

  Result<std::unique_ptr<LogFile>> create(const std::string& id) override;
  std::vector<std::string> live_ids() override;
  Result<std::unique_ptr<LogFile>> reopen(const std::string& id) override;

  /// As in catalog.hpp, but on another thread.
  std::shared_future<Result<LogSummary>> summarize(const std::string& id, bool with_index);
  std::shared_future<Result<LogPage>> list(std::size_t skip, std::size_t count);
  /// So many of these two are waiting that no more should be asked for.
  bool busy() const;

  /// Retention spares the log while the reader lives, which must not be longer than this does.
  Result<ReadyReader> read(const LogSummary& log);

 private:
  LogFolder(Descriptor lock, LogPaths paths, DiskOptions options);

  Result<std::unique_ptr<LogFile>> open_live(const std::string& id, int flags);
  std::shared_ptr<LogState> find_open(const std::string& id);
  std::shared_ptr<LogState> add_open(const std::string& id, std::uint64_t size);
  Duration tidy();

  Descriptor lock_;
  LogPaths paths_;
  DiskOptions options_;
  std::mutex open_mutex_;
  std::map<std::string, std::weak_ptr<LogState>> open_;
  std::string last_complaint_;

  // Three threads, so that a walk through a large folder holds up no read, and neither holds up a sync.
  Syncer syncer_;
  Worker fetcher_;
  Worker housekeeper_;
};

}  // namespace tickline::io
