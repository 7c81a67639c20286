#include "io/quic/wire.hpp"

#include <bit>
#include <utility>

#include "io/quic/limits.hpp"

namespace tickline::io::quic {

Varint::Varint(std::uint64_t value) {
  while (size_ < 8 && value >> (8 * size_ - 2) != 0) size_ *= 2;
  for (std::size_t i = 0; i < size_; ++i) bytes_[7 - i] = static_cast<std::uint8_t>(value >> (8 * i));
  bytes_[8U - size_] |= static_cast<std::uint8_t>(std::countr_zero(size_) << 6);
}

void append_varint(Buffer& out, std::uint64_t value) {
  const Varint varint(value);
  for (const std::uint8_t byte : varint.bytes()) out.push_back(byte);
}

std::optional<std::uint64_t> take_varint(Bytes& bytes) {
  if (bytes.empty()) return std::nullopt;
  const std::size_t size = std::size_t{1} << (bytes[0] >> 6);
  if (bytes.size() < size) return std::nullopt;
  std::uint64_t value = bytes[0] & 0x3fU;
  for (const std::uint8_t byte : bytes.subspan(1, size - 1)) value = value << 8 | byte;
  bytes = bytes.subspan(size);
  return value;
}

void PacketReader::feed(Bytes bytes) {
  if (!oversized_) held_.insert(held_.end(), bytes.begin(), bytes.end());
}

std::optional<Bytes> PacketReader::next() {
  Bytes rest = Bytes(held_).subspan(taken_);
  while (const auto size = take_varint(rest)) {
    oversized_ = *size > max_packet_bytes_;
    if (oversized_ || *size > rest.size()) break;
    taken_ = held_.size() - rest.size() + *size;
    if (*size > 0) return rest.first(*size);
  }
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, 0)));
  if (held_.empty() && held_.capacity() > limits::kept_buffer_bytes) held_ = Buffer();
  return std::nullopt;
}

}  // namespace tickline::io::quic
