#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "base/bytes.hpp"

namespace tickline {

static_assert(std::endian::native == std::endian::little, "bit streams copy whole little-endian words");

constexpr std::uint64_t low_bits(unsigned count) { return (std::uint64_t{1} << count) - 1; }
constexpr unsigned bits_for(std::uint64_t value) { return static_cast<unsigned>(std::bit_width(value)); }

/// Maps 0, -1, 1, -2... to 0, 1, 2, 3...
constexpr std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t value) { return static_cast<std::int64_t>(value >> 1 ^ -(value & 1)); }

/// The wide counter nearest to `near` whose low 16 bits are `low`.
constexpr std::int64_t widen(std::uint64_t low, std::int64_t near) {
  return near + static_cast<std::int16_t>(low - static_cast<std::uint64_t>(near));
}

/// Writes bits, least significant first. It keeps its memory across `clear`.
class BitWriter {
 public:
  static constexpr unsigned max_bits = 56;

  void clear() { rewind(0); }
  /// Forgets everything from `byte` on.
  void rewind(std::size_t byte) {
    whole_bytes_ = byte;
    pending_ = 0;
    pending_bits_ = 0;
  }

  /// `value` fits in `count` bits, at most `max_bits`.
  void write(std::uint64_t value, unsigned count) {
    if (whole_bytes_ + 8 > buffer_.size()) buffer_.resize(2 * buffer_.size() + 64);
    const std::uint64_t word = pending_ | value << pending_bits_;
    const unsigned filled = pending_bits_ + count;
    const std::size_t at = whole_bytes_;
    whole_bytes_ = at + filled / 8;
    pending_ = word >> (filled & ~7U);
    pending_bits_ = filled % 8;
    std::memcpy(buffer_.data() + at, &word, 8);
  }
  void write_flag(bool flag) { write(flag ? 1 : 0, 1); }

  /// Exp-Golomb: small values are short, and `order` is the size in bits at which they start to grow.
  void write_golomb(std::uint64_t value, unsigned order) {
    const std::uint64_t biased = value + (std::uint64_t{1} << order);
    const unsigned zeros = bits_for(biased >> order >> 1);
    write(std::uint64_t{1} << zeros, zeros + 1);
    write(biased & low_bits(zeros + order), zeros + order);
  }

  void write_varint(std::uint64_t value);
  void write_bytes(Bytes bytes);
  /// The length, then the bytes.
  void write_sized(Bytes bytes);
  void write_text(std::string_view text) { write_sized(as_bytes(text)); }
  /// The first `count` bits of `bits`.
  void append(Bytes bits, std::size_t count);
  void pad_with_ones() {
    const unsigned missing = (8 - pending_bits_) % 8;
    write(low_bits(missing), missing);
  }

  /// Replaces a byte that is already written.
  void patch(std::size_t byte, std::uint8_t value) { buffer_[byte] = value; }

  std::size_t bit_count() const { return whole_bytes_ * 8 + pending_bits_; }
  /// Valid until the next write.
  Bytes bytes() const { return {buffer_.data(), (bit_count() + 7) / 8}; }
  Buffer copy() const { return {bytes().begin(), bytes().end()}; }

 private:
  Buffer buffer_;
  std::size_t whole_bytes_ = 0;
  std::uint64_t pending_ = 0;
  unsigned pending_bits_ = 0;
};

/// Reads what a BitWriter wrote. Bad input makes it fail for good and give zeros, so callers check once at the end.
class BitReader {
 public:
  explicit BitReader(Bytes bytes) : bytes_(bytes) {}

  /// The next bits, `max_bits` of them at least, with zeros past the end.
  std::uint64_t peek() const {
    const std::size_t byte = position_ / 8;
    std::uint64_t word = 0;
    if (byte + 8 <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, 8);
    } else {
      for (std::size_t i = bytes_.size(); i > byte; --i) word = word << 8 | bytes_[i - 1];
    }
    return word >> position_ % 8;
  }

  std::uint64_t read(unsigned count) {
    if (count > bits_left()) return fail();
    const std::uint64_t value = peek() & low_bits(count);
    position_ += count;
    return value;
  }
  bool read_flag() { return read(1) != 0; }

  std::uint64_t read_golomb(unsigned order) {
    const auto zeros = static_cast<unsigned>(std::countr_zero(peek()));
    if (zeros + order > max_golomb_bits) return fail();
    position_ += zeros + 1;
    return (read(zeros + order) | std::uint64_t{1} << (zeros + order)) - (std::uint64_t{1} << order);
  }

  /// Fails on a value above `max`.
  std::uint64_t read_varint(std::uint64_t max = ~std::uint64_t{0});
  /// Only on a byte boundary. The result points into the packet.
  Bytes read_bytes(std::size_t count);
  Bytes read_sized(std::size_t max) { return read_bytes(static_cast<std::size_t>(read_varint(max))); }
  std::string_view read_text(std::size_t max) { return as_text(read_sized(max)); }
  void read_into(std::span<std::uint8_t> out) { std::ranges::copy(read_bytes(out.size()), out.begin()); }

  std::size_t bits_left() const { return bytes_.size() * 8 - position_; }
  bool ok() const { return !failed_; }
  /// Nothing failed, and no whole byte is left over.
  bool finished() const { return ok() && bits_left() < 8; }

  std::uint64_t fail() {
    failed_ = true;
    position_ = bytes_.size() * 8;
    return 0;
  }

 private:
  static constexpr unsigned max_golomb_bits = 40;

  Bytes bytes_;
  std::size_t position_ = 0;
  bool failed_ = false;
};

}  // namespace tickline
