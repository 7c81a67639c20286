#pragma once

#include <tickline/error.hpp>
#include <utility>
#include <variant>

#include "log/roster.hpp"

namespace tickline {

/// The reader's `roster` has it.
struct NextTick {};

/// `std::monostate` is no record: more bytes are needed. An `EntryPoint` stands for a roster.
using LogRecord = std::variant<std::monostate, LogHeader, NextTick, Head, EntryPoint, Checkpoint, StateChecksum, Vouch,
                               Epoch, Note, LogEnd>;

/// Turns a log's bytes, as they come, into records. The bytes may be anything.
class LogReader {
 public:
  /// No writer leaves more between two heads.
  static constexpr std::size_t max_block_bytes = 80UL << 20;

  /// From the first byte. With a `hasher`, which outlives the reader, it checks the chain.
  explicit LogReader(const Hasher* hasher = nullptr) : hasher_(hasher) {}
  /// From an entry point's offset.
  LogReader(const LogHeader& header, std::uint64_t offset, const Hasher* hasher = nullptr);

  /// Ends the life of the last record's spans.
  void feed(Bytes bytes);
  /// Forgets the bytes past the last record.
  void drop_unread() { bytes_.resize(position_); }
  /// A failure names the place, and is final. Its code is `not_a_log`, `log_version`, `log_damaged` for a record that
  /// fails its CRC, or `log_invalid` for whole records that don't fit together.
  Result<LogRecord> next();

  bool has_header() const { return roster_.has_value(); }
  const LogHeader& header() const { return header_; }
  /// It needs a header.
  const Roster& roster() const { return *roster_; }

  /// Where the last record started and ended, and where the bytes that were fed end.
  std::uint64_t record_offset() const { return record_offset_; }
  std::uint64_t offset() const { return block_offset_ + (position_ - block_start_); }
  std::uint64_t fed_offset() const { return block_offset_ + (bytes_.size() - block_start_); }
  /// The records from the last head on, or from the start. They stand for the whole log so far.
  Bytes block() const { return Bytes(bytes_).subspan(block_start_, position_ - block_start_); }
  std::uint64_t block_offset() const { return block_offset_; }
  /// The end, and its head, have been read.
  bool ended() const { return stage_ == Stage::ended; }

  /// Such as "at byte 120, after tick 7".
  std::string place() const;

 private:
  enum class Stage : std::uint8_t { prefix, header, entry_head, entry_roster, body, last_head, ended };

  Result<> read_prefix();
  Result<LogRecord> read_record(Bytes body);
  Result<LogRecord> read_in_body(Bytes body);
  Result<LogRecord> read_head(Bytes body);
  Result<LogRecord> read_roster(Bytes body);
  template <class Record>
  Result<LogRecord> read_plain(Bytes body) const;
  std::unexpected<Error> invalid(const std::string& what) const;

  const Hasher* hasher_;
  Stage stage_ = Stage::prefix;
  std::optional<Error> error_;
  LogHeader header_;
  std::optional<Roster> roster_;
  RecordType previous_ = RecordType::header;
  TickNumber block_tick_ = 0;

  Buffer bytes_;
  std::size_t block_start_ = 0;
  std::size_t position_ = 0;
  std::uint64_t block_offset_ = 0;
  std::uint64_t record_offset_ = 0;
  BitWriter scratch_;
};

}  // namespace tickline
