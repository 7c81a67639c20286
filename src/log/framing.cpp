#include "log/framing.hpp"

#include <array>

namespace tickline {
namespace {

constexpr std::size_t max_length_bytes = 4;

/// Table n steps over a byte with n more behind it, so that eight bytes take one round.
constexpr auto crc_tables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? 0x82f63b78 : 0);
      table[byte] = crc;
    }
  }
  return tables;
}();

}  // namespace

std::uint32_t crc32c(Bytes bytes) {
  std::uint32_t crc = 0xffffffff;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    word ^= crc;
    crc = 0;
    for (std::size_t i = 0; i < 8; ++i) crc ^= crc_tables[7 - i][word >> 8 * i & 0xff];
  }
  for (const std::uint8_t byte : bytes) crc = crc >> 8 ^ crc_tables[0][(crc ^ byte) & 0xff];
  return ~crc;
}

void append_record(Buffer& log, Bytes body) {
  const std::size_t start = log.size();
  std::size_t length = body.size();
  for (; length >= 0x80; length >>= 7) log.push_back(static_cast<std::uint8_t>(length | 0x80));
  log.push_back(static_cast<std::uint8_t>(length));
  log.insert(log.end(), body.begin(), body.end());
  const std::uint32_t crc = crc32c(Bytes(log).subspan(start));
  for (unsigned shift = 0; shift < 32; shift += 8) log.push_back(static_cast<std::uint8_t>(crc >> shift));
}

Framed first_record(Bytes bytes) {
  std::size_t length = 0;
  std::size_t used = 0;
  for (bool more = true; more; ++used) {
    if (used == max_length_bytes) return {Framed::State::damaged};
    if (used == bytes.size()) return {Framed::State::cut_short};
    length |= std::size_t{bytes[used] & 0x7fU} << 7 * used;
    more = bytes[used] >= 0x80;
  }
  if (length == 0 || length > max_record_bytes) return {Framed::State::damaged};
  if (bytes.size() < used + length + record_crc_bytes) return {Framed::State::cut_short};
  std::uint32_t crc = 0;
  std::memcpy(&crc, &bytes[used + length], record_crc_bytes);
  if (crc != crc32c(bytes.first(used + length))) return {Framed::State::damaged};
  return {Framed::State::whole, bytes.subspan(used, length), used + length + record_crc_bytes};
}

}  // namespace tickline
