#pragma once

#include "log/reader.hpp"
#include "log/store.hpp"

namespace tickline {

/// Reads a stored log record by record, holding little of it at a time.
class LogCursor {
 public:
  /// `log` outlives the cursor, and may grow. The reader has been fed nothing.
  explicit LogCursor(LogSource& log, LogReader reader = LogReader()) : log_(&log), reader_(std::move(reader)) {}

  /// `std::monostate` where the bytes run out. A record's spans are valid until the next call.
  Result<LogRecord> next();
  const LogReader& reader() const { return reader_; }
  /// Once the bytes have run out: fails with `log_cut_short` unless they did so after a header and between records.
  Result<> check_whole() const;

 private:
  LogSource* log_;
  LogReader reader_;
  Buffer chunk_;
};

Result<LogHeader> read_header(LogSource& log);

}  // namespace tickline
