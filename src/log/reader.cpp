#include "log/reader.hpp"

#include "log/framing.hpp"

namespace tickline {

LogReader::LogReader(const LogHeader& header, std::uint64_t offset, const Hasher* hasher)
    : hasher_(hasher), stage_(Stage::entry_head), header_(header), roster_(header), block_offset_(offset) {}

void LogReader::feed(Bytes bytes) {
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(block_start_));
  position_ -= std::exchange(block_start_, 0);
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

std::string LogReader::place() const {
  const bool has_tick = stage_ >= Stage::body && roster_->tick() >= header_.first_tick;
  return "at byte " + std::to_string(offset()) + (has_tick ? ", after tick " + std::to_string(roster_->tick()) : "");
}

std::unexpected<Error> LogReader::invalid(const std::string& what) const {
  return fail("log_invalid", "the log is not valid " + place() + ": " + what);
}

Result<> LogReader::read_prefix() {
  const std::string_view start = as_text(bytes_).substr(0, log_magic.size());
  if (!log_magic.starts_with(start)) return fail("not_a_log", "this is not a Tickline log: it starts otherwise");
  if (bytes_.size() < log_prefix_bytes) return {};
  if (const std::uint8_t version = bytes_[log_magic.size()]; version != log_version) {
    return fail("log_version", "the log's format has version " + std::to_string(version) +
                                   ", and this program reads version 1; update the program");
  }
  position_ = log_prefix_bytes;
  stage_ = Stage::header;
  return {};
}

Result<LogRecord> LogReader::next() {
  if (!error_ && stage_ == Stage::prefix) {
    if (const auto read = read_prefix(); !read) error_ = read.error();
  }
  if (error_) return std::unexpected(*error_);
  const Framed framed = first_record(Bytes(bytes_).subspan(position_));
  if (stage_ == Stage::prefix || framed.state == Framed::State::cut_short) return LogRecord{};

  Result<LogRecord> record =
      framed.state == Framed::State::whole
          ? read_record(framed.body)
          : fail("log_damaged", "the log is damaged " + place() + ": the record there fails its checksum");
  if (!record) {
    error_ = record.error();
    return record;
  }
  previous_ = static_cast<RecordType>(framed.body[0]);
  record_offset_ = offset();
  position_ += framed.size;
  return record;
}

Result<LogRecord> LogReader::read_record(Bytes body) {
  const auto type = static_cast<RecordType>(body[0]);
  if (position_ - block_start_ > max_block_bytes) return invalid("a head is overdue");
  switch (stage_) {
    case Stage::body:
      return read_in_body(body);
    case Stage::header: {
      auto header = decode_record<LogHeader>(body);
      if (!header) return invalid("it has no header");
      header_ = *header;
      roster_.emplace(header_);
      block_tick_ = roster_->tick();
      stage_ = Stage::body;
      return *std::move(header);
    }
    case Stage::entry_head:
    case Stage::last_head:
      return read_head(body);
    case Stage::entry_roster:
      return type == RecordType::roster ? read_roster(body) : invalid("this is no entry point");
    default:
      return invalid("it goes on after its end");
  }
}

Result<LogRecord> LogReader::read_in_body(Bytes body) {
  if (static_cast<RecordType>(body[0] & 0x7f) == RecordType::tick) {
    if (roster_->read_tick(body)) return NextTick{};
    return invalid("that tick does not fit those before it");
  }
  switch (static_cast<RecordType>(body[0])) {
    case RecordType::head:
      return read_head(body);
    case RecordType::roster:
      return previous_ == RecordType::head ? read_roster(body) : invalid("a roster follows no head");
    case RecordType::checkpoint:
      return previous_ == RecordType::roster ? read_plain<Checkpoint>(body) : invalid("a checkpoint follows no roster");
    case RecordType::checksum:
      return read_plain<StateChecksum>(body);
    case RecordType::vouch:
      return read_plain<Vouch>(body);
    case RecordType::epoch:
      return read_plain<Epoch>(body);
    case RecordType::note:
      return read_plain<Note>(body);
    case RecordType::end:
      stage_ = Stage::last_head;
      return read_plain<LogEnd>(body);
    default:
      return invalid("a record of type " + std::to_string(body[0]) + " does not belong there");
  }
}

template <class Record>
Result<LogRecord> LogReader::read_plain(Bytes body) const {
  auto record = decode_record<Record>(body);
  if (!record) return invalid("a record of type " + std::to_string(body[0]) + " is malformed");
  return *std::move(record);
}

Result<LogRecord> LogReader::read_head(Bytes body) {
  const auto head = decode_record<Head>(body);
  if (!head) return invalid("a head should be there");
  if (stage_ == Stage::entry_head) {
    stage_ = Stage::entry_roster;
  } else if (head->tick != roster_->tick() || (hasher_ != nullptr && hasher_->sha256(block()) != head->digest)) {
    return invalid("something was changed, removed or moved from byte " + std::to_string(block_offset_) +
                   " on, between ticks " + std::to_string(block_tick_) + " and " + std::to_string(head->tick));
  }
  if (stage_ == Stage::last_head) stage_ = Stage::ended;
  block_offset_ = offset();
  block_start_ = position_;
  block_tick_ = head->tick;
  return *head;
}

Result<LogRecord> LogReader::read_roster(Bytes body) {
  // One that differed would show those who start here another match than those who read through.
  const bool fits = stage_ == Stage::body ? std::ranges::equal(body, roster_->write_roster(scratch_))
                                          : roster_->read_roster(body) && roster_->tick() == block_tick_;
  if (!fits) return invalid("the roster does not fit the ticks before it");
  stage_ = Stage::body;
  return EntryPoint{block_tick_, block_offset_};
}

}  // namespace tickline
