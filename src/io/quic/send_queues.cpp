#include "io/quic/send_queues.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "io/quic/limits.hpp"

namespace tickline::io::quic {
namespace {

/// Enough for a tick's messages, so that steady play allocates nothing.
constexpr std::size_t spare_chunks = 8;

}  // namespace

void StreamQueue::append(Bytes bytes) {
  while (!bytes.empty()) {
    const std::size_t offset = (send_offset_ + unsent_bytes_) % chunk_bytes;
    if (offset == 0) {
      if (spare_.empty()) spare_.emplace_back();
      sending_.splice(sending_.end(), spare_, spare_.begin());
    }
    const std::size_t count = std::min(bytes.size(), chunk_bytes - offset);
    std::memcpy(&sending_.back()[offset], bytes.data(), count);
    unsent_bytes_ += count;
    bytes = bytes.subspan(count);
  }
}

Bytes StreamQueue::next_unsent() const {
  if (unsent_bytes_ == 0) return {};
  return Bytes(sending_.front()).subspan(send_offset_, std::min(unsent_bytes_, chunk_bytes - send_offset_));
}

void StreamQueue::mark_sent(std::size_t count) {
  unsent_bytes_ -= count;
  bytes_in_flight_ += count;
  send_offset_ += count;
  if (send_offset_ < chunk_bytes) return;
  send_offset_ = 0;
  sent_.splice(sent_.end(), sending_, sending_.begin());
}

void StreamQueue::acknowledge(std::size_t count) {
  bytes_in_flight_ -= count;
  for (acknowledged_offset_ += count; acknowledged_offset_ >= chunk_bytes; acknowledged_offset_ -= chunk_bytes) {
    spare_.splice(spare_.begin(), sent_, sent_.begin());
    if (spare_.size() > spare_chunks) spare_.pop_back();
  }
}

void DatagramQueue::push(Bytes prefix, Bytes packet, TimePoint now) {
  const Header header{now + limits::datagram_age, prefix.size() + packet.size()};
  while (!empty() && bytes() + header.size > limits::queued_datagram_bytes) pop();
  const auto header_bytes = std::bit_cast<std::array<std::uint8_t, sizeof header>>(header);
  for (const Bytes part : {Bytes(header_bytes), prefix, packet}) bytes_.insert(bytes_.end(), part.begin(), part.end());
}

void DatagramQueue::pop() {
  first_ += sizeof(Header) + first_header().size;
  // Waiting until half has gone keeps the copying linear.
  if (first_ < bytes()) return;
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
}

void DatagramQueue::drop_stale(TimePoint now) {
  while (expiry() <= now) pop();
}

Bytes DatagramQueue::front() const { return Bytes(bytes_).subspan(first_ + sizeof(Header), first_header().size); }

TimePoint DatagramQueue::expiry() const { return empty() ? TimePoint::max() : first_header().expiry; }

DatagramQueue::Header DatagramQueue::first_header() const {
  std::array<std::uint8_t, sizeof(Header)> bytes{};
  std::memcpy(bytes.data(), &bytes_[first_], bytes.size());
  return std::bit_cast<Header>(bytes);
}

}  // namespace tickline::io::quic
