#pragma once

#include <array>
#include <deque>

#include "base/time.hpp"
#include "session/items.hpp"

// Messages that are too large for a packet, such as snapshots, go in numbered chunks, reliably and in order.

namespace tickline::rollback {

inline constexpr std::size_t chunk_bytes = 1024;
/// Chunks that may be under way.
inline constexpr std::size_t chunk_window = 64;
inline constexpr std::size_t max_bulk_bytes = max_snapshot_bytes + 1024;

class BulkSender {
 public:
  /// From 1 to `max_bulk_bytes`.
  void add(Bytes message);
  bool idle() const { return chunks_.empty(); }

  /// Whether a chunk is unsent, or unanswered for `patience`.
  bool has_due(Duration patience, TimePoint now) const { return find_due(patience, now).has_value(); }
  void write_due(BitWriter& out, Duration patience, TimePoint now);
  void read_ack(BitReader& in);

 private:
  struct Chunk {
    Buffer bytes;
    bool last = false;
    bool acked = false;
    std::optional<TimePoint> sent_at;
  };

  std::optional<std::size_t> find_due(Duration patience, TimePoint now) const;

  std::deque<Chunk> chunks_;
  std::uint64_t first_number_ = 0;
};

class BulkReceiver {
 public:
  /// Messages that wait to be polled. Beyond it, chunks are not taken.
  static constexpr std::size_t max_waiting = 4;

  void read_chunk(BitReader& in);
  bool ack_due() const { return ack_due_; }
  void write_ack(BitWriter& out);
  std::optional<Buffer> poll();
  /// Chunks received in order.
  std::uint64_t progress() const { return next_number_; }

 private:
  struct Chunk {
    Buffer bytes;
    bool last = false;
  };

  std::array<Chunk, chunk_window> early_;
  /// Bit n stands for the chunk n after the next.
  std::uint64_t held_ = 0;
  std::uint64_t next_number_ = 0;
  bool ack_due_ = false;
  Buffer message_;
  bool too_large_ = false;
  std::vector<Buffer> complete_;
};

}  // namespace tickline::rollback
