#include "relay/packets.hpp"

namespace tickline::relay {
namespace {

void start_kind(BitWriter& out, Kind kind) {
  out.clear();
  out.write(static_cast<std::uint8_t>(MessageType::relay), 4);
  out.write(static_cast<std::uint8_t>(kind), 4);
}

void write_tick(BitWriter& out, TickNumber tick) { out.write_varint(static_cast<std::uint64_t>(tick)); }
TickNumber read_tick(BitReader& in) { return static_cast<TickNumber>(in.read_varint(max_log_tick)); }
Bytes read_rest(BitReader& in) { return in.read_bytes(in.bits_left() / 8); }

void read_fields(BitReader& in, Greeting& greeting) {
  greeting.log_bytes = in.read_varint();
  const auto header = decode_record<LogHeader>(read_rest(in));
  if (header) greeting.header = *header;
  if (!header) in.fail();
}

void read_fields(BitReader& in, Read& read) {
  read.from = static_cast<Read::From>(in.read_varint(static_cast<std::uint8_t>(Read::From::checkpoint)));
  read.where = in.read_varint(max_log_tick);
}

void read_fields(BitReader& in, Start& start) {
  start.offset = in.read_varint(max_log_tick);
  start.state_bytes = in.read_varint(max_log_tick);
}

void read_fields(BitReader& in, Piece& piece) {
  piece.offset = in.read_varint(max_log_tick);
  piece.bytes = read_rest(in);
}

void read_fields(BitReader& in, StatePiece& piece) {
  piece.tick = read_tick(in);
  piece.last = in.read_varint(1) != 0;
  piece.bytes = read_rest(in);
}

void read_fields(BitReader& in, Report& report) {
  report.tick = read_tick(in);
  report.checksum = in.read(32);
  report.checksum |= in.read(32) << 32;
  if (in.bits_left() > 0) in.read_into(report.digest.emplace());
}

void read_fields(BitReader& in, StateWanted& wanted) { wanted.tick = read_tick(in); }

void read_fields(BitReader& in, Vouch& vouch) {
  vouch.from_tick = read_tick(in);
  vouch.head_offset = in.read_varint();
  in.read_into(vouch.signature);
}

void read_fields(BitReader& in, Inputs& inputs) {
  inputs.first_tick = static_cast<TickNumber>(in.read(16));
  inputs.controls = read_rest(in);
}

void read_fields(BitReader& in, Command& command) {
  command.tick = read_tick(in);
  command.bytes = read_rest(in);
  if (command.bytes.size() > max_command_bytes) in.fail();
}

}  // namespace

Bytes write(BitWriter& out, const Greeting& greeting) {
  BitWriter header;
  out.clear();
  out.write(0, 8);
  out.write_varint(greeting.log_bytes);
  out.write_bytes(encode_record(header, greeting.header));
  return out.bytes();
}

Bytes write(BitWriter& out, const Read& read) {
  start_kind(out, Kind::read);
  out.write_varint(static_cast<std::uint8_t>(read.from));
  out.write_varint(read.where);
  return out.bytes();
}

Bytes write(BitWriter& out, const Start& start) {
  start_kind(out, Kind::start);
  out.write_varint(start.offset);
  out.write_varint(start.state_bytes);
  return out.bytes();
}

Bytes write(BitWriter& out, const Piece& piece, bool as_datagram) {
  if (as_datagram) start_packet(out, MessageType::snapshot);
  if (!as_datagram) start_kind(out, Kind::piece);
  out.write_varint(piece.offset);
  out.write_bytes(piece.bytes);
  return out.bytes();
}

Bytes write(BitWriter& out, const StatePiece& piece) {
  start_kind(out, Kind::state_piece);
  write_tick(out, piece.tick);
  out.write_varint(piece.last ? 1 : 0);
  out.write_bytes(piece.bytes);
  return out.bytes();
}

Bytes write(BitWriter& out, const Report& report) {
  start_kind(out, Kind::report);
  write_tick(out, report.tick);
  out.write(report.checksum & low_bits(32), 32);
  out.write(report.checksum >> 32, 32);
  if (report.digest) out.write_bytes(*report.digest);
  return out.bytes();
}

Bytes write(BitWriter& out, const StateWanted& wanted) {
  start_kind(out, Kind::state_wanted);
  write_tick(out, wanted.tick);
  return out.bytes();
}

Bytes write(BitWriter& out, const Vouch& vouch) {
  start_kind(out, Kind::vouch);
  write_tick(out, vouch.from_tick);
  out.write_varint(vouch.head_offset);
  out.write_bytes(vouch.signature);
  return out.bytes();
}

Bytes write(BitWriter& out, const Inputs& inputs) {
  start_packet(out, MessageType::input);
  out.write(static_cast<std::uint64_t>(inputs.first_tick) & 0xffff, 16);
  out.write_bytes(inputs.controls);
  return out.bytes();
}

Bytes write(BitWriter& out, const Command& command) {
  start_packet(out, MessageType::command);
  write_tick(out, command.tick);
  out.write_bytes(command.bytes);
  return out.bytes();
}

template <class Packet>
std::optional<Packet> parse(Bytes packet) {
  BitReader in(packet);
  in.read(8);
  Packet result;
  read_fields(in, result);
  if (!in.finished()) return std::nullopt;
  return result;
}

template std::optional<Greeting> parse(Bytes);
template std::optional<Read> parse(Bytes);
template std::optional<Start> parse(Bytes);
template std::optional<Piece> parse(Bytes);
template std::optional<StatePiece> parse(Bytes);
template std::optional<Report> parse(Bytes);
template std::optional<StateWanted> parse(Bytes);
template std::optional<Vouch> parse(Bytes);
template std::optional<Inputs> parse(Bytes);
template std::optional<Command> parse(Bytes);

}  // namespace tickline::relay
