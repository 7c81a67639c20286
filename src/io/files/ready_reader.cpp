#include "io/files/ready_reader.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <cerrno>

namespace tickline::io {
namespace {

constexpr std::uint64_t fetch_bytes = 256UL << 10;
/// For one log, whose readers may be at different places.
constexpr std::size_t max_fetches = 8;
constexpr Duration fetch_lifetime = 1s;

std::size_t copy_some(Bytes from, std::span<std::uint8_t> out) {
  const std::size_t count = std::min(from.size(), out.size());
  std::copy_n(from.begin(), count, out.begin());
  return count;
}

Result<Buffer> fetch_range(const LogPaths& paths, const std::string& id, std::uint64_t offset, std::uint64_t end) {
  const Descriptor file = paths.open(id);
  if (const int error = errno; !file) return disk_error("read", LogPaths::name_of(id), error);
  Buffer bytes(end - offset);
  const auto count = read_at(file, LogPaths::name_of(id), offset, bytes);
  if (!count) return std::unexpected(count.error());
  if (*count < bytes.size()) return fail("disk_failed", LogPaths::name_of(id) + " was cut short by another program");
  return bytes;
}

}  // namespace

std::size_t ReadyReader::read_kept(std::uint64_t offset, std::span<std::uint8_t> out) const {
  return offset >= size() ? 0 : copy_some(Bytes(log_->kept).subspan(offset - log_->kept_from), out);
}

Result<std::size_t> ReadyReader::read(std::uint64_t offset, std::span<std::uint8_t> out) {
  if (offset >= log_->kept_from) return read_kept(offset, out);
  const std::size_t stored = std::min<std::uint64_t>(out.size(), log_->kept_from - offset);
  auto count = read_at(file_, LogPaths::name_of(log_->id), offset, out.first(stored));
  if (count == stored) *count += read_kept(log_->kept_from, out.subspan(stored));
  return count;
}

Result<std::size_t> ReadyReader::read_if_ready(std::uint64_t offset, std::span<std::uint8_t> out) {
  if (offset >= log_->kept_from || out.empty()) return out.empty() ? 0 : read_kept(offset, out);
  const auto fetch =
      std::ranges::find_if(fetches_, [&](const Fetch& each) { return each.offset <= offset && offset < each.end; });
  if (fetch != fetches_.end()) return read_fetched(fetch, offset, out);
  if (cached_reads_) {
    const iovec space{out.data(), std::min<std::uint64_t>(out.size(), log_->kept_from - offset)};
    const ssize_t count = preadv2(file_.number(), &space, 1, static_cast<off_t>(offset), RWF_NOWAIT);
    if (count > 0) return static_cast<std::size_t>(count);
    // If it is a real error, the fetch will meet it too.
    cached_reads_ = count == 0 || errno == EAGAIN || errno == EINTR;
  }
  start_fetch(offset);
  return 0;
}

Result<std::size_t> ReadyReader::read_fetched(std::vector<Fetch>::iterator fetch, std::uint64_t offset,
                                              std::span<std::uint8_t> out) {
  fetch->wanted_at = std::chrono::steady_clock::now();
  if (!is_ready(fetch->bytes)) return 0;
  const Result<Buffer>& bytes = fetch->bytes.get();
  Result<std::size_t> count = bytes ? Result<std::size_t>(copy_some(Bytes(*bytes).subspan(offset - fetch->offset), out))
                                    : std::unexpected(bytes.error());
  if (!count || offset + *count == fetch->end) fetches_.erase(fetch);
  return count;
}

void ReadyReader::start_fetch(std::uint64_t offset) {
  const TimePoint now = std::chrono::steady_clock::now();
  drop_stale(now);
  if (fetches_.size() == max_fetches) return;
  const std::uint64_t end = std::min(offset + fetch_bytes, log_->kept_from);
  auto bytes =
      fetcher_->ask([paths = paths_, id = log_->id, offset, end] { return fetch_range(*paths, id, offset, end); });
  fetches_.push_back({offset, end, std::move(bytes), now});
}

void ReadyReader::drop_stale(TimePoint now) {
  std::erase_if(fetches_,
                [&](const Fetch& each) { return now - each.wanted_at > fetch_lifetime && is_ready(each.bytes); });
}

}  // namespace tickline::io
