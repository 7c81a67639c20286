#include "sim/disk.hpp"

namespace tickline {

class SimulatedDisk::Handle final : public LogFile {
 public:
  Handle(SimulatedDisk& disk, File& file) : disk_(&disk), file_(&file) {}

  std::uint64_t size() const override { return file_->bytes.size(); }
  std::uint64_t durable_size() const override { return file_->durable; }
  Result<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> out) override {
    return LogInMemory(file_->bytes).read(offset, out);
  }
  Result<std::size_t> read_if_ready(std::uint64_t offset, std::span<std::uint8_t> out) override {
    return disk_->random_.chance(disk_->cache_misses) ? 0 : read(offset, out);
  }
  Result<> append(Bytes bytes) override {
    if (disk_->full) return fail("disk_full", "the disk is full");
    if (disk_->syncs_fail) return fail("disk_failed", "the disk fails to sync");
    file_->bytes.insert(file_->bytes.end(), bytes.begin(), bytes.end());
    return {};
  }
  Result<> resume_at(std::uint64_t size) override {
    file_->bytes.resize(size);
    file_->durable = size;
    return {};
  }
  void retire() override { file_->shelf = Shelf::retired; }
  std::string set_aside() override {
    file_->shelf = Shelf::aside;
    return "on the simulated disk";
  }

 private:
  SimulatedDisk* disk_;
  File* file_;
};

Result<std::unique_ptr<LogFile>> SimulatedDisk::create(const std::string& id) {
  if (full) return fail("disk_full", "the disk is full");
  return reopen(id);
}

Result<std::unique_ptr<LogFile>> SimulatedDisk::reopen(const std::string& id) {
  return std::make_unique<Handle>(*this, files[id]);
}

std::vector<std::string> SimulatedDisk::live_ids() {
  std::vector<std::string> ids;
  for (const auto& [id, file] : files) {
    if (file.shelf == Shelf::live) ids.push_back(id);
  }
  return ids;
}

void SimulatedDisk::advance(TimePoint now) {
  if (now < sync_at_ || syncs_fail) return;
  sync_at_ = now + sync_interval;
  for (auto& [id, file] : files) file.durable = file.bytes.size();
}

void SimulatedDisk::lose_power() {
  constexpr std::size_t sector = 512;
  std::erase_if(files, [&](const auto& entry) { return entry.second.durable == 0 && random_.chance(0.5); });
  for (auto& [id, file] : files) {
    const std::size_t unsynced = file.bytes.size() - file.durable;
    // A store moves a log off the live shelf only once it is synced.
    if (unsynced > 0 && file.shelf == Shelf::retired) file.shelf = Shelf::live;
    if (random_.chance(0.7)) file.bytes.resize(file.durable + random_.next() % (unsynced + 1));
    for (std::size_t start = file.durable; start < file.bytes.size(); start += sector - start % sector) {
      if (!random_.chance(0.25)) continue;
      const bool noise = random_.chance(0.5);
      for (std::size_t at = start; at < std::min(file.bytes.size(), start + sector - start % sector); ++at)
        file.bytes[at] = noise ? static_cast<std::uint8_t>(random_.next()) : std::uint8_t{0};
    }
    file.durable = file.bytes.size();
  }
}

}  // namespace tickline
