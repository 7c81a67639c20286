#include "log/scan.hpp"

#include "log/framing.hpp"

namespace tickline {
namespace {

/// A power loss keeps any of the unsynced sectors, so good records behind a bad one prove nothing by themselves.
Result<bool> was_synced(LogSource& log, const LogReader& reader, const Crypto& crypto) {
  const std::uint64_t offset = reader.offset();
  Buffer window(64UL << 10);
  for (std::uint64_t start = offset; start < log.size(); start += window.size() - Head::record_bytes) {
    const auto count = log.read(start, window);
    if (!count) return std::unexpected(count.error());
    for (std::size_t at = 0; at + Head::record_bytes <= *count; ++at) {
      if (window[at + 1] != static_cast<std::uint8_t>(RecordType::head)) continue;
      const auto head = decode_record<Head>(first_record(Bytes(window).subspan(at, Head::record_bytes)).body);
      if (!head || head->durable_bytes <= offset || head->durable_bytes > start + at) continue;
      // A player's command may look like a head.
      const LogHeader& header = reader.header();
      if (!reader.has_header() || crypto.verify(header.server_key, head->signed_bytes(header), head->signature))
        return true;
    }
  }
  return false;
}

}  // namespace

Result<LogScan> scan_log(LogSource& log, const Crypto& crypto) {
  LogCursor cursor(log, LogReader(&crypto));
  const LogReader& reader = cursor.reader();
  LogIndex index;
  EntryPoint entry;
  std::optional<EntryPoint> checkpoint;
  std::optional<EndReason> end;
  std::uint64_t epoch = 0;
  Result<LogRecord> record = cursor.next();
  for (; record && !std::holds_alternative<std::monostate>(*record); record = cursor.next()) {
    if (const auto* point = std::get_if<EntryPoint>(&*record)) {
      entry = *point;
      index.add(entry);
    }
    if (std::holds_alternative<Checkpoint>(*record)) checkpoint = entry;
    if (const auto* started = std::get_if<Epoch>(&*record)) epoch = started->number;
    if (const auto* ended = std::get_if<LogEnd>(&*record)) end = ended->reason;
  }

  if (const Result<> whole = record ? cursor.check_whole() : std::unexpected(record.error()); !whole) {
    const std::string& code = whole.error().code;
    if (code != "log_damaged" && code != "log_cut_short" && code != "not_a_log") return std::unexpected(whole.error());
    const auto synced = was_synced(log, reader, crypto);
    if (!synced) return std::unexpected(synced.error());
    if (*synced) return fail("log_damaged", whole.error().message);
    if (!reader.has_header()) return fail("log_unborn", "the log has no whole header");
  }
  return LogScan{.header = reader.header(),
                 .roster = reader.roster(),
                 .size = reader.offset(),
                 .torn_bytes = log.size() - reader.offset(),
                 .block = {reader.block().begin(), reader.block().end()},
                 .epoch = epoch,
                 .index = std::move(index),
                 .checkpoint = checkpoint,
                 .end = end,
                 .has_last_head = reader.ended()};
}

}  // namespace tickline
