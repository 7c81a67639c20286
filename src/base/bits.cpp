#include "base/bits.hpp"

namespace tickline {

void BitWriter::write_varint(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) write((value & 0x7f) | 0x80, 8);
  write(value, 8);
}

void BitWriter::write_bytes(Bytes bytes) { append(bytes, bytes.size() * 8); }

void BitWriter::write_sized(Bytes bytes) {
  write_varint(bytes.size());
  write_bytes(bytes);
}

void BitWriter::append(Bytes bits, std::size_t count) {
  BitReader reader(bits);
  while (count > 0) {
    const auto part = static_cast<unsigned>(std::min<std::size_t>(count, max_bits));
    write(reader.read(part), part);
    count -= part;
  }
}

std::uint64_t BitReader::read_varint(std::uint64_t max) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = read(8);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value <= max && ok() ? value : fail();
  }
  return fail();
}

Bytes BitReader::read_bytes(std::size_t count) {
  if (position_ % 8 != 0 || count > bits_left() / 8) {
    fail();
    return {};
  }
  const Bytes result = bytes_.subspan(position_ / 8, count);
  position_ += count * 8;
  return result;
}

}  // namespace tickline
