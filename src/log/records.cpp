#include "log/records.hpp"

#include "log/framing.hpp"
#include "log/index.hpp"

namespace tickline {
namespace {

constexpr std::uint64_t any_number = ~std::uint64_t{0};
constexpr std::uint64_t max_tick_rate = 240;

// One `transfer` describes each record, for both of these.

class FieldWriter {
 public:
  explicit FieldWriter(BitWriter& out) : out_(&out) {}

  void number(const auto& value, std::uint64_t /*max*/) { out_->write_varint(static_cast<std::uint64_t>(value)); }
  void word(const auto& value) { raw(std::bit_cast<std::array<std::uint8_t, 8>>(value)); }
  void text(const std::string& value) { out_->write_text(value); }
  void sized(Bytes value, std::size_t /*max*/) { out_->write_sized(value); }
  void raw(Bytes value) { out_->write_bytes(value); }
  void rest(Bytes value) { raw(value); }
  void count(const auto& list, std::size_t max) { number(list.size(), max); }
  void length_so_far() { out_->write(out_->bytes().size(), 32); }

 private:
  BitWriter* out_;
};

class FieldReader {
 public:
  explicit FieldReader(Bytes body) : size_(body.size()), in_(body) { in_.read(8); }

  template <class T>
  void number(T& value, std::uint64_t max) {
    value = static_cast<T>(in_.read_varint(max));
  }
  template <class T>
  void word(T& value) {
    std::array<std::uint8_t, 8> bytes{};
    raw(bytes);
    value = std::bit_cast<T>(bytes);
  }
  void text(std::string& value) { value = in_.read_text(max_log_name_bytes); }
  void sized(Buffer& value, std::size_t max) {
    const Bytes bytes = in_.read_sized(max);
    value.assign(bytes.begin(), bytes.end());
  }
  void raw(std::span<std::uint8_t> value) { in_.read_into(value); }
  void rest(Bytes& value) { value = in_.read_bytes(in_.bits_left() / 8); }
  void count(auto& list, std::size_t max) { list.resize(static_cast<std::size_t>(in_.read_varint(max))); }
  void length_so_far() {
    const std::size_t length = size_ - in_.bits_left() / 8;
    if (in_.read(32) != length) in_.fail();
  }
  bool finished() const { return in_.finished(); }

 private:
  std::size_t size_;
  BitReader in_;
};

template <class T, class Record>
concept Holds = std::same_as<std::remove_const_t<T>, Record>;

void transfer(auto& io, Holds<LogHeader> auto& header) {
  io.number(header.model, static_cast<std::uint64_t>(NetcodeModel::p2p));
  io.text(header.game);
  io.text(header.game_version);
  io.word(header.schema_hash);
  io.sized(header.settings, max_log_settings_bytes);
  io.text(header.world);
  io.text(header.room);
  io.word(header.seed);
  io.number(header.tick_rate, max_tick_rate);
  io.number(header.capacity, max_log_seats);
  io.sized(header.repeat_mask, max_log_controls_bytes);
  io.number(header.first_tick, max_log_tick);
  io.number(header.last_tick, max_log_tick);
  io.number(header.created_at, any_number);
  io.raw(header.server_key);
}

void transfer(auto& io, Holds<Head> auto& head) {
  io.word(head.tick);
  io.word(head.durable_bytes);
  io.raw(head.digest);
  io.raw(head.signature);
}

void transfer(auto& io, Holds<Checkpoint> auto& checkpoint) { io.rest(checkpoint.state); }

void transfer(auto& io, Holds<StateChecksum> auto& checksum) {
  io.number(checksum.tick, max_log_tick);
  io.word(checksum.value);
  io.number(checksum.agreeing, max_log_seats);
  io.number(checksum.reporting, max_log_seats);
}

void transfer(auto& io, Holds<Vouch> auto& vouch) {
  io.number(vouch.seat, max_log_seats - 1);
  io.number(vouch.from_tick, max_log_tick);
  io.number(vouch.head_offset, any_number);
  io.raw(vouch.signature);
}

void transfer(auto& io, Holds<Epoch> auto& epoch) { io.number(epoch.number, any_number); }

void transfer(auto& io, Holds<Note> auto& note) { io.rest(note.bytes); }

void transfer(auto& io, Holds<LogEnd> auto& end) {
  io.number(end.reason, static_cast<std::uint64_t>(EndReason::full));
  io.count(end.index, LogIndex::max_entries);
  for (auto& entry : end.index) {
    io.number(entry.tick, max_log_tick);
    io.number(entry.offset, any_number);
  }
  io.length_so_far();
}

/// A label of 16 bytes keeps a signature from being used for another purpose.
template <class... Words>
auto labelled(std::string_view label, const Digest& digest, Words... words) {
  std::array<std::uint8_t, 16 + sizeof(Digest) + 8 * sizeof...(Words)> bytes{};
  std::ranges::copy(as_bytes(label), bytes.begin());
  auto next = std::ranges::copy(digest, bytes.begin() + 16).out;
  ((next = std::ranges::copy(std::bit_cast<std::array<std::uint8_t, 8>>(words), next).out), ...);
  return bytes;
}

}  // namespace

std::array<std::uint8_t, 72> Head::signed_bytes(const LogHeader& header) const {
  return labelled("tickline head", digest, tick, durable_bytes, header.seed);
}

std::array<std::uint8_t, 64> Vouch::signed_bytes(const Digest& head) const {
  return labelled("tickline vouch", head, from_tick, std::uint64_t{index_of(seat)});
}

template <class Record>
Bytes encode_record(BitWriter& out, const Record& record) {
  out.clear();
  out.write(static_cast<std::uint8_t>(Record::type), 8);
  FieldWriter writer(out);
  transfer(writer, record);
  return out.bytes();
}

template <class Record>
std::optional<Record> decode_record(Bytes body) {
  if (body.empty() || body[0] != static_cast<std::uint8_t>(Record::type)) return std::nullopt;
  Record record;
  FieldReader reader(body);
  transfer(reader, record);
  if (!reader.finished()) return std::nullopt;
  if constexpr (std::same_as<Record, LogHeader>) {
    if (record.tick_rate == 0 || record.capacity == 0 || record.repeat_mask.empty() || record.first_tick == 0)
      return std::nullopt;
  }
  return record;
}

template Bytes encode_record(BitWriter&, const LogHeader&);
template Bytes encode_record(BitWriter&, const Head&);
template Bytes encode_record(BitWriter&, const Checkpoint&);
template Bytes encode_record(BitWriter&, const StateChecksum&);
template Bytes encode_record(BitWriter&, const Vouch&);
template Bytes encode_record(BitWriter&, const Epoch&);
template Bytes encode_record(BitWriter&, const Note&);
template Bytes encode_record(BitWriter&, const LogEnd&);
template std::optional<LogHeader> decode_record(Bytes);
template std::optional<Head> decode_record(Bytes);
template std::optional<Checkpoint> decode_record(Bytes);
template std::optional<StateChecksum> decode_record(Bytes);
template std::optional<Vouch> decode_record(Bytes);
template std::optional<Epoch> decode_record(Bytes);
template std::optional<Note> decode_record(Bytes);
template std::optional<LogEnd> decode_record(Bytes);

}  // namespace tickline
