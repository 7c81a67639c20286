#pragma once

#include <deque>
#include <memory>

#include "link/messages.hpp"

namespace tickline {

/// A player's reliable messages, kept until acknowledged so that a new connection can carry on where the old stopped.
/// They are numbered from 0.
class Outbox {
 public:
  /// Broadcasts share one packet.
  using Packet = std::shared_ptr<const Buffer>;

  Outbox() = default;
  /// The next message has the number `first`.
  explicit Outbox(std::uint64_t first) : first_(first) {}

  void add(Packet packet) {
    bytes_ += cost_of(*packet);
    packets_.push_back(std::move(packet));
  }

  /// The next to send, or null. Valid until it is acknowledged.
  const Buffer* poll_unsent() {
    return sent_ < std::min(packets_.size(), max_unread_messages) ? packets_[sent_++].get() : nullptr;
  }

  /// `received` is how many the client has in all. More than were sent count as all that were sent.
  void acknowledge(std::uint64_t received) {
    for (; first_ < received && sent_ > 0; ++first_, --sent_) {
      bytes_ -= cost_of(*packets_.front());
      packets_.pop_front();
    }
  }

  /// For a new connection of the same session.
  void resume(std::uint64_t received) {
    sent_ = packets_.size();
    acknowledge(received);
    sent_ = 0;
  }

  /// The numbers of the oldest that it holds, and of the next.
  std::uint64_t first() const { return first_; }
  std::uint64_t end() const { return first_ + packets_.size(); }
  const std::deque<Packet>& packets() const { return packets_; }
  /// Memory held, bookkeeping included.
  std::size_t bytes() const { return bytes_; }

 private:
  static std::size_t cost_of(const Buffer& packet) { return packet.size() + 64; }

  std::deque<Packet> packets_;
  std::uint64_t first_ = 0;
  std::size_t sent_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace tickline
