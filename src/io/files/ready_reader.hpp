#pragma once

#include "io/files/files.hpp"
#include "io/files/log_state.hpp"
#include "io/files/worker.hpp"

namespace tickline::io {

/// Reads an open log on the server's thread: from the kept bytes, from the kernel's cache, or through a worker.
class ReadyReader {
 public:
  /// `paths` and `fetcher` outlive it.
  ReadyReader(std::shared_ptr<LogState> log, Descriptor file, const LogPaths& paths, Worker& fetcher, bool cached_reads)
      : log_(std::move(log)), file_(std::move(file)), paths_(&paths), fetcher_(&fetcher), cached_reads_(cached_reads) {}

  std::uint64_t size() const { return log_->size; }
  bool ended() const { return log_->retired; }
  const Descriptor& file() const { return file_; }

  /// As in `LogFile`.
  Result<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> out);
  Result<std::size_t> read_if_ready(std::uint64_t offset, std::span<std::uint8_t> out);

  /// Frees what was fetched for readers who have gone.
  void drop_stale(TimePoint now);

 private:
  struct Fetch {
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
    std::shared_future<Result<Buffer>> bytes;
    TimePoint wanted_at;
  };

  std::size_t read_kept(std::uint64_t offset, std::span<std::uint8_t> out) const;
  Result<std::size_t> read_fetched(std::vector<Fetch>::iterator fetch, std::uint64_t offset,
                                   std::span<std::uint8_t> out);
  void start_fetch(std::uint64_t offset);

  std::shared_ptr<LogState> log_;
  Descriptor file_;
  const LogPaths* paths_;
  Worker* fetcher_;
  bool cached_reads_;
  std::vector<Fetch> fetches_;
};

}  // namespace tickline::io
