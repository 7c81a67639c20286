#pragma once

#include <algorithm>
#include <memory>
#include <tickline/error.hpp>

#include "base/bytes.hpp"

namespace tickline {

/// A log's bytes.
class LogSource {
 public:
  virtual ~LogSource() = default;
  virtual std::uint64_t size() const = 0;
  /// Fills `out`, or as much of it as the log has, and says how much. It may wait for the disk.
  virtual Result<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> out) = 0;
};

/// The log of a live room. If it is destroyed as such, the next server finds it among the store's `live_ids`.
class LogFile : public LogSource {
 public:
  /// Writes all or nothing, and never waits for a sync. What is written survives the process. It fails while the disk
  /// is full (`disk_full`), or syncs fail or lag too far (`disk_failed`); then try the same bytes again later.
  virtual Result<> append(Bytes bytes) = 0;
  /// This much survives a power loss too. It catches up with `size` by itself.
  virtual std::uint64_t durable_size() const = 0;
  /// As `read`, but gives less, or 0, rather than wait. Asking again soon gets the rest.
  virtual Result<std::size_t> read_if_ready(std::uint64_t offset, std::span<std::uint8_t> out) = 0;

  /// Only before the first `append`. Cuts the log to this size and syncs it, waiting for the disk.
  virtual Result<> resume_at(std::uint64_t size) = 0;
  /// The log has ended, and from now on retention may delete it. It can still be read here. A repeat does nothing.
  virtual void retire() = 0;
  /// The log can't be resumed. It is kept, unchanged, apart from the others. Returns where, for the operator.
  virtual std::string set_aside() = 0;
};

/// Where a server keeps its logs. It outlives its files, and all calls come from the server's one thread.
class LogStore {
 public:
  virtual ~LogStore() = default;
  /// An id is `log_id_length` lower-case hex digits.
  virtual Result<std::unique_ptr<LogFile>> create(const std::string& id) = 0;
  /// The logs that an earlier server left live.
  virtual std::vector<std::string> live_ids() = 0;
  virtual Result<std::unique_ptr<LogFile>> reopen(const std::string& id) = 0;
};

/// Ids are random, and long enough not to be guessed.
inline constexpr std::size_t log_id_length = 24;

/// Bytes that outlive it.
class LogInMemory final : public LogSource {
 public:
  explicit LogInMemory(Bytes bytes) : bytes_(bytes) {}

  std::uint64_t size() const override { return bytes_.size(); }
  Result<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> out) override {
    const Bytes rest = bytes_.subspan(static_cast<std::size_t>(std::min(offset, size())));
    const std::size_t count = std::min(rest.size(), out.size());
    std::copy_n(rest.begin(), count, out.begin());
    return count;
  }

 private:
  Bytes bytes_;
};

}  // namespace tickline
