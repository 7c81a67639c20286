#include "session/link.hpp"

namespace tickline::rollback {
namespace {

constexpr Duration hello_interval = 100ms;
constexpr int eager_hellos = 100;
/// The other side may have taken up another offer, so keys that it has not used by then may never work.
constexpr Duration unconfirmed_patience = 4s;
constexpr int max_packets_in_burst = 4;
constexpr int goodbye_copies = 3;
constexpr int max_chunks_in_burst = 16;
constexpr std::uint64_t bursts_per_echo = 3;
constexpr std::size_t remembered_sends = 1024;
constexpr Duration echo_time_unit = 250us;
constexpr Duration outlier_margin = 100ms;
constexpr Duration longest_echo_wait = 1min;
constexpr std::size_t ip_and_udp_bytes = 28;
constexpr std::size_t payload_bits = 8 * (max_packet_bytes - Channel::header_bytes - PeerCrypto::tag_bytes - 1);
/// The item, the player and the first frame of a run.
constexpr std::size_t run_header_bits = 96;

}  // namespace

Link::Link(Port& port, const PeerCrypto::Key& secret, const Hello& hello, std::optional<Address> address)
    : port_(&port),
      secret_(secret),
      channel_(port.crypto(), secret, hello),
      whole_frames_(hello.from >= from_spectator),
      takes_bulk_(hello.from != from_host),
      address_(address),
      sent_times_(remembered_sends) {}

Rekey Link::handle_hello(const Hello& hello, const Address& from, TimePoint now) {
  const Channel::Reaction reaction = channel_.handle_hello(hello);
  if (reaction.reply) send_hello(*reaction.reply, from);
  if (reaction.rekey == Rekey::none) return Rekey::none;
  address_ = from;
  keyed_at_ = now;
  unanswered_hellos_ = 0;
  flow_ = {};
  counts_.packets_received = 0;
  return reaction.rekey;
}

void Link::greet(bool wants_keys, TimePoint now) {
  const bool finishing = channel_.keyed() && !channel_.confirmed();
  if (!address_ || !(finishing || wants_keys) || now < next_hello_at_) return;
  next_hello_at_ = now + (++unanswered_hellos_ < eager_hellos ? hello_interval : 5 * hello_interval);
  if (finishing) send_hello(channel_.last_hello(), *address_);
  if (!finishing || now - keyed_at_ >= unconfirmed_patience) send_hello(channel_.first_hello(), *address_);
}

void Link::send_hello(const Hello& hello, const Address& to) {
  port_->send(to, hello.write(port_->crypto(), secret_));
  counts_.bytes_sent += Hello::size + ip_and_udp_bytes;
}

std::optional<Bytes> Link::open(std::span<std::uint8_t> packet, const Address& from, TimePoint now) {
  const std::int64_t newest = channel_.newest_received();
  const std::optional<Bytes> payload = channel_.open(packet);
  if (!payload) return std::nullopt;
  counts_.bytes_received += packet.size() + ip_and_udp_bytes;
  ++counts_.packets_received;
  flow_.heard_at = now;
  if (channel_.newest_received() != newest) {
    flow_.newest_came_at = now;
    address_ = from;
  }
  return payload;
}

bool Link::read_own_item(Item item, BitReader& in, TimePoint now) {
  if (item == Item::chunk && !takes_bulk_) return false;
  if (item == Item::echo) read_echo(in, now);
  if (item == Item::chunk) flow_.bulk_in.read_chunk(in);
  if (item == Item::chunk_ack) flow_.bulk_out.read_ack(in);
  return item == Item::echo || item == Item::chunk || item == Item::chunk_ack;
}

void Link::read_echo(BitReader& in, TimePoint now) {
  const std::int64_t counter = widen(in.read(16), channel_.sent_count());
  const Duration held =
      std::min<std::int64_t>(static_cast<std::int64_t>(in.read_golomb(5)), longest_echo_wait / echo_time_unit) *
      echo_time_unit;
  if (!in.ok() || counter <= flow_.newest_answered || counter >= channel_.sent_count()) return;
  flow_.newest_answered = counter;
  const bool first = !std::exchange(flow_.answered_at, now).has_value();
  if (channel_.sent_count() - counter > std::ssize(sent_times_)) return;
  Duration sample =
      std::max(now - sent_times_[static_cast<std::size_t>(counter) % sent_times_.size()] - held, Duration{});
  // Packets that waited for a stopped process say nothing of the way, and should not linger in the mean.
  if (first || 4 * sample + outlier_margin < flow_.round_trip) flow_.round_trip = sample;
  sample = std::min(sample, 2 * flow_.round_trip + outlier_margin);
  flow_.jitter += (std::chrono::abs(sample - flow_.round_trip) - flow_.jitter) / 8;
  flow_.round_trip += (sample - flow_.round_trip) / 8;
}

void Link::begin(FrameNumber frame, TimePoint now) {
  frame_ = frame;
  // Bursts that are few and far between can each afford an echo.
  const bool echo_due = burst_ % bursts_per_echo == 0 || now - sent_at_ >= 40ms;
  sent_at_ = now;
  ++burst_;
  packets_in_burst_ = 1;
  measure(now);
  start_packet();
  if (echo_due && channel_.confirmed()) {
    BitWriter& out = add(Item::echo);
    out.write(static_cast<std::uint16_t>(channel_.newest_received()), 16);
    out.write_golomb(static_cast<std::uint64_t>(std::clamp(now - flow_.newest_came_at, Duration{}, longest_echo_wait) /
                                                echo_time_unit),
                     5);
  }
  if (flow_.bulk_in.ack_due()) flow_.bulk_in.write_ack(port_->writer());
}

void Link::start_packet() {
  BitWriter& out = port_->writer();
  out.clear();
  if (whole_frames_) {
    write_frame(out, frame_);
  } else {
    out.write(static_cast<std::uint16_t>(frame_), 16);
  }
}

BitWriter& Link::add(Item item) {
  write_item(port_->writer(), item);
  return port_->writer();
}

void Link::add_ack(int player, FrameNumber end) {
  BitWriter& out = add(Item::ack);
  out.write(static_cast<std::uint64_t>(player), player_bits);
  write_signed(out, end - frame_);
}

FrameNumber Link::add_inputs(int player, const InputStream& stream, FrameNumber first, FrameNumber end) {
  BitWriter& out = port_->writer();
  while (first < end && stream.has(first)) {
    if (out.bit_count() + run_header_bits + stream.max_record_bits() > payload_bits) {
      if (packets_in_burst_ == max_packets_in_burst) break;
      send_packet();
      ++packets_in_burst_;
      start_packet();
    }
    add(Item::inputs).write(static_cast<std::uint64_t>(player), player_bits);
    write_signed(out, first - frame_);
    first = stream.write_run(out, first, end, payload_bits);
  }
  return first;
}

void Link::finish(TokenBucket* budget) {
  send_packet();
  const Duration patience = flow_.round_trip + 4 * flow_.jitter + 50ms;
  for (int i = 0; i < max_chunks_in_burst && flow_.bulk_out.has_due(patience, sent_at_); ++i) {
    if (budget != nullptr && !budget->take(sent_at_)) return;
    start_packet();
    flow_.bulk_out.write_due(port_->writer(), patience, sent_at_);
    send_packet();
  }
}

void Link::say_goodbye(FrameNumber frame, TimePoint now) {
  for (int i = 0; i < goodbye_copies; ++i) {
    begin(frame, now);
    add(Item::goodbye);
    send_packet();
  }
}

void Link::send_packet() {
  if (!channel_.keyed() || !address_) return;
  const Bytes payload = add(Item::end).bytes();
  sent_times_[static_cast<std::size_t>(channel_.sent_count()) % sent_times_.size()] = sent_at_;
  const Bytes packet = channel_.seal(payload, port_->sending_space());
  counts_.bytes_sent += packet.size() + ip_and_udp_bytes;
  port_->send(*address_, packet);
}

void Link::measure(TimePoint now) {
  const Duration elapsed = now - measuring_since_.value_or(now);
  if (measuring_since_ && elapsed < 1s) return;
  measuring_since_ = now;
  if (elapsed == Duration{}) return;
  const Counts counts = std::exchange(counts_, {});
  rates_.kbps_sent = static_cast<double>(counts.bytes_sent) * 8 / to_milliseconds(elapsed);
  rates_.kbps_received = static_cast<double>(counts.bytes_received) * 8 / to_milliseconds(elapsed);
  const std::int64_t expected =
      channel_.newest_received() - std::exchange(flow_.newest_before, channel_.newest_received());
  const double lost =
      expected > 0 ? 1 - static_cast<double>(counts.packets_received) / static_cast<double>(expected) : 1;
  if (channel_.confirmed()) rates_.loss += (lost - rates_.loss) / 3;
}

NetworkStats Link::stats() const {
  NetworkStats stats = rates_;
  stats.loss = std::max(stats.loss, 0.0);
  stats.ping_ms = to_milliseconds(flow_.round_trip);
  stats.jitter_ms = to_milliseconds(flow_.jitter);
  return stats;
}

}  // namespace tickline::rollback
