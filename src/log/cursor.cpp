#include "log/cursor.hpp"

namespace tickline {

Result<LogRecord> LogCursor::next() {
  constexpr std::size_t chunk_bytes = 64UL << 10;
  while (true) {
    auto record = reader_.next();
    if (!record || !std::holds_alternative<std::monostate>(*record) || reader_.fed_offset() >= log_->size())
      return record;
    chunk_.resize(chunk_bytes);
    const auto count = log_->read(reader_.fed_offset(), chunk_);
    if (!count) return std::unexpected(count.error());
    if (*count == 0) return record;
    reader_.feed(Bytes(chunk_).first(*count));
  }
}

Result<> LogCursor::check_whole() const {
  if (reader_.has_header() && reader_.offset() == reader_.fed_offset()) return {};
  if (log_->size() == 0) return fail("log_cut_short", "the log is empty");
  return fail("log_cut_short", "the log is cut short or damaged " + reader_.place() + ": no whole record is there");
}

Result<LogHeader> read_header(LogSource& log) {
  LogCursor cursor(log);
  if (const auto first = cursor.next(); !first) return std::unexpected(first.error());
  if (!cursor.reader().has_header()) return std::unexpected(cursor.check_whole().error());
  return cursor.reader().header();
}

}  // namespace tickline
