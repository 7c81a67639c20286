#pragma once

#include "log/recent_heads.hpp"
#include "log/scan.hpp"

namespace tickline {

/// What signs and chains a log. Both outlive the writer.
struct LogSigning {
  const Hasher* hasher = nullptr;
  const Signer* signer = nullptr;
};

/// Builds a log. Records gather until `flush`, which is the only call that can fail.
class LogWriter {
 public:
  /// Starts an empty file. It fills in the header's key.
  LogWriter(std::unique_ptr<LogFile> file, LogHeader header, LogSigning signing);
  /// Carries on in a new epoch, once `file` has resumed at the scan's size. Of a log that has ended, only `end` is
  /// left.
  LogWriter(std::unique_ptr<LogFile> file, LogScan scan, LogSigning signing);

  /// Adds a head after it once a second.
  void add_tick(const TickDraft& draft);
  EntryPoint add_entry_point();
  /// At an entry point of its own. Up to `max_record_bytes`, less one.
  void add_checkpoint(Bytes state);
  void add(const StateChecksum& checksum) { put(encode_record(out_, checksum)); }
  void add(const Vouch& vouch) { put(encode_record(out_, vouch)); }
  void add(const Note& note) { put(encode_record(out_, note)); }
  /// Signs all so far, unless the last record does.
  void add_head();
  /// The flush that follows retires the file. Nothing may be added.
  void end(EndReason reason);

  /// Writes what has gathered, and returns it, valid until the next call. After a failure it is all still waiting.
  Result<Bytes> flush();
  bool has_unflushed() const { return unflushed_ > 0; }

  /// The last tick that is written, and the last that is synced.
  TickNumber sealed_tick() const { return sealed_tick_; }
  TickNumber durable_tick();
  /// With what is not yet flushed.
  std::uint64_t size() const { return file_->size() + unflushed_; }
  std::uint64_t epoch() const { return epoch_; }
  bool ended() const { return ended_; }

  const LogHeader& header() const { return header_; }
  const Roster& roster() const { return roster_; }
  const LogIndex& index() const { return index_; }
  const RecentHeads& heads() const { return heads_; }
  LogFile& file() const { return *file_; }

 private:
  struct Flushed {
    std::uint64_t size = 0;
    TickNumber tick = 0;
  };

  void put(Bytes body);

  std::unique_ptr<LogFile> file_;
  LogHeader header_;
  LogSigning signing_;
  Roster roster_;
  LogIndex index_;
  RecentHeads heads_;
  std::uint64_t epoch_ = 0;
  bool ended_ = false;
  bool last_was_head_ = false;

  /// The open block and all that is unflushed. Both end where this does.
  Buffer tail_;
  std::size_t block_bytes_ = 0;
  std::size_t unflushed_ = 0;
  BitWriter out_;

  TickNumber sealed_tick_;
  TickNumber durable_tick_;
  /// Oldest first.
  std::vector<Flushed> unsynced_;
};

}  // namespace tickline
