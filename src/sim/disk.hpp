#pragma once

#include <map>
#include <tickline/random.hpp>

#include "base/time.hpp"
#include "log/store.hpp"

namespace tickline {

/// A seeded disk, which outlives the servers that use it. Tests set its public fields while it runs.
class SimulatedDisk final : public LogStore {
 public:
  enum class Shelf : std::uint8_t { live, retired, aside };
  struct File {
    Buffer bytes;
    std::uint64_t durable = 0;
    Shelf shelf = Shelf::live;
  };

  explicit SimulatedDisk(std::uint64_t seed) : random_(seed) {}

  Result<std::unique_ptr<LogFile>> create(const std::string& id) override;
  std::vector<std::string> live_ids() override;
  Result<std::unique_ptr<LogFile>> reopen(const std::string& id) override;

  /// Syncs when that is due.
  void advance(TimePoint now);
  /// Only while no file is open. Of what was not synced, the end may be cut anywhere, and any sector may be zeros or
  /// noise. A file that was never synced may be gone.
  void lose_power();

  std::map<std::string, File> files;
  Duration sync_interval = 200ms;
  /// Each makes appends fail. The second also stops syncs.
  bool full = false;
  bool syncs_fail = false;
  /// From 0 to 1: how often `read_if_ready` finds nothing in the cache.
  Fixed cache_misses = Fixed{1} / 4;

 private:
  class Handle;

  Random random_;
  TimePoint sync_at_;
};

}  // namespace tickline
