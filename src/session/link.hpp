#pragma once

#include "base/token_bucket.hpp"
#include "session/bulk.hpp"
#include "session/channel.hpp"
#include "session/input_stream.hpp"
#include "session/port.hpp"

namespace tickline::rollback {

/// The way to one other machine: its handshake, packets, round trip and bulk messages.
class Link {
 public:
  /// `hello` has our `from`, `to` and `settings`. `port` outlives the link.
  Link(Port& port, const PeerCrypto::Key& secret, const Hello& hello, std::optional<Address> address);

  const std::optional<Address>& address() const { return address_; }
  bool keyed() const { return channel_.keyed(); }
  /// Under the present keys: when a packet last came, and when one last showed that ours still arrive.
  const std::optional<TimePoint>& heard_at() const { return flow_.heard_at; }
  const std::optional<TimePoint>& answered_at() const { return flow_.answered_at; }
  Duration round_trip() const { return flow_.round_trip; }
  Duration jitter() const { return flow_.jitter; }
  /// With all that the link itself knows.
  NetworkStats stats() const;

  /// The hello has been verified. With new keys, all that was under way is forgotten.
  Rekey handle_hello(const Hello& hello, const Address& from, TimePoint now);
  /// Carries on a handshake, at a measured pace. With `wants_keys`, starts one too.
  void greet(bool wants_keys, TimePoint now);

  /// Gives a packet's items to `handle(item, reader, frame)`, but for the link's own. `near` is within 32,767 of the
  /// packet's frame, if that is to mean anything. False if the packet is not the other side's.
  bool receive(std::span<std::uint8_t> packet, const Address& from, FrameNumber near, TimePoint now, auto&& handle) {
    const std::optional<Bytes> payload = open(packet, from, now);
    if (!payload) return false;
    BitReader in(*payload);
    const FrameNumber frame = whole_frames_ ? read_frame(in) : widen(in.read(16), near);
    for (Item item = read_item(in); item != Item::end && in.ok(); item = read_item(in)) {
      if (!read_own_item(item, in, now)) handle(item, in, frame);
    }
    return true;
  }
  std::optional<Buffer> poll_bulk() { return flow_.bulk_in.poll(); }
  std::uint64_t bulk_progress() const { return flow_.bulk_in.progress(); }

  /// A burst is one packet, or up to four. Start with `begin`, add items, and `finish`.
  void begin(FrameNumber frame, TimePoint now);
  /// For items that are small, and come before any inputs.
  BitWriter& add(Item item);
  void add_ack(int player, FrameNumber end);
  /// Returns the first frame that there was no room for.
  FrameNumber add_inputs(int player, const InputStream& stream, FrameNumber first, FrameNumber end);
  /// Sends the burst, and then chunks that are due. Each chunk takes a token from `budget`, if there is one.
  void finish(TokenBucket* budget = nullptr);
  /// A few times over, as nobody stays to hear the answer.
  void say_goodbye(FrameNumber frame, TimePoint now);
  TimePoint sent_at() const { return sent_at_; }
  /// Counts bursts.
  std::uint64_t burst() const { return burst_; }

  void send_bulk(Bytes message) { flow_.bulk_out.add(message); }
  bool bulk_idle() const { return flow_.bulk_out.idle(); }

 private:
  /// What starts afresh with new keys.
  struct Flow {
    std::optional<TimePoint> heard_at;
    std::optional<TimePoint> answered_at;
    TimePoint newest_came_at;
    std::int64_t newest_answered = -1;
    Duration round_trip{};
    Duration jitter{};
    BulkSender bulk_out;
    BulkReceiver bulk_in;
    /// At the start of the present second of measuring.
    std::int64_t newest_before = -1;
  };
  struct Counts {
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;
    std::int64_t packets_received = 0;
  };

  void send_hello(const Hello& hello, const Address& to);
  std::optional<Bytes> open(std::span<std::uint8_t> packet, const Address& from, TimePoint now);
  bool read_own_item(Item item, BitReader& in, TimePoint now);
  void read_echo(BitReader& in, TimePoint now);
  void start_packet();
  void send_packet();
  void measure(TimePoint now);

  Port* port_;
  PeerCrypto::Key secret_;
  Channel channel_;
  /// A spectator may be any number of frames away, so it is sent their whole numbers.
  bool whole_frames_;
  /// A spectator has nothing large to say, and must not be able to fill its host's memory.
  bool takes_bulk_;
  std::optional<Address> address_;
  TimePoint keyed_at_;
  TimePoint next_hello_at_;
  std::int64_t unanswered_hellos_ = 0;
  Flow flow_;
  /// By counter.
  std::vector<TimePoint> sent_times_;

  FrameNumber frame_ = 0;
  TimePoint sent_at_;
  std::uint64_t burst_ = 0;
  int packets_in_burst_ = 0;

  std::optional<TimePoint> measuring_since_;
  Counts counts_;
  NetworkStats rates_;
};

}  // namespace tickline::rollback
