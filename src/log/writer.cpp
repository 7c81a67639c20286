#include "log/writer.hpp"

#include "log/framing.hpp"

namespace tickline {
namespace {

/// A block is held in memory on both sides, so a busy second gets more than one head.
constexpr std::size_t roomy_block_bytes = 128UL << 10;
constexpr std::size_t max_unsynced_marks = 128;

}  // namespace

LogWriter::LogWriter(std::unique_ptr<LogFile> file, LogHeader header, LogSigning signing)
    : file_(std::move(file)),
      header_(std::move(header)),
      signing_(signing),
      roster_(header_),
      tail_(as_bytes(log_magic).begin(), as_bytes(log_magic).end()),
      block_bytes_(log_prefix_bytes),
      unflushed_(log_prefix_bytes),
      sealed_tick_(roster_.tick()),
      durable_tick_(roster_.tick()) {
  header_.server_key = signing.signer->public_key();
  unsynced_.reserve(max_unsynced_marks);
  tail_.push_back(log_version);
  put(encode_record(out_, header_));
}

LogWriter::LogWriter(std::unique_ptr<LogFile> file, LogScan scan, LogSigning signing)
    : file_(std::move(file)),
      header_(std::move(scan.header)),
      signing_(signing),
      roster_(std::move(scan.roster)),
      index_(std::move(scan.index)),
      epoch_(scan.epoch + 1),
      ended_(scan.end.has_value()),
      last_was_head_(scan.has_last_head),
      tail_(std::move(scan.block)),
      block_bytes_(tail_.size()),
      sealed_tick_(roster_.tick()),
      durable_tick_(roster_.tick()) {
  unsynced_.reserve(max_unsynced_marks);
  if (!ended_) put(encode_record(out_, Epoch{epoch_}));
}

void LogWriter::put(Bytes body) {
  tail_.erase(tail_.begin(), tail_.end() - static_cast<std::ptrdiff_t>(std::max(block_bytes_, unflushed_)));
  const std::size_t before = tail_.size();
  append_record(tail_, body);
  block_bytes_ += tail_.size() - before;
  unflushed_ += tail_.size() - before;
  last_was_head_ = false;
}

void LogWriter::add_tick(const TickDraft& draft) {
  put(roster_.write_tick(out_, draft));
  if (roster_.tick() % header_.tick_rate == 0 || block_bytes_ > roomy_block_bytes) add_head();
}

void LogWriter::add_head() {
  if (last_was_head_) return;
  Head head{.tick = roster_.tick(),
            .durable_bytes = file_->durable_size(),
            .digest = signing_.hasher->sha256(Bytes(tail_).last(block_bytes_))};
  head.signature = signing_.signer->sign(head.signed_bytes(header_));
  heads_.add(size(), head);
  block_bytes_ = 0;
  put(encode_record(out_, head));
  last_was_head_ = true;
}

EntryPoint LogWriter::add_entry_point() {
  add_head();
  const EntryPoint entry{roster_.tick(), size() - Head::record_bytes};
  put(roster_.write_roster(out_));
  index_.add(entry);
  return entry;
}

void LogWriter::add_checkpoint(Bytes state) {
  add_entry_point();
  put(encode_record(out_, Checkpoint{state}));
}

void LogWriter::end(EndReason reason) {
  if (!std::exchange(ended_, true)) put(encode_record(out_, LogEnd{reason, index_.entries()}));
  add_head();
}

Result<Bytes> LogWriter::flush() {
  const Bytes bytes = Bytes(tail_).last(unflushed_);
  if (!bytes.empty()) {
    if (const auto written = file_->append(bytes); !written) return std::unexpected(written.error());
    unflushed_ = 0;
    sealed_tick_ = roster_.tick();
    if (unsynced_.size() == max_unsynced_marks) durable_tick();
    if (unsynced_.size() == max_unsynced_marks) unsynced_.pop_back();
    unsynced_.push_back({file_->size(), sealed_tick_});
  }
  if (ended_) file_->retire();
  return bytes;
}

TickNumber LogWriter::durable_tick() {
  const auto unsynced = std::ranges::upper_bound(unsynced_, file_->durable_size(), {}, &Flushed::size);
  if (unsynced != unsynced_.begin()) durable_tick_ = std::prev(unsynced)->tick;
  unsynced_.erase(unsynced_.begin(), unsynced);
  return durable_tick_;
}

}  // namespace tickline
