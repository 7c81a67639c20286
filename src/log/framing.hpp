#pragma once

#include "base/bits.hpp"

// A log is `log_magic`, a version byte and records. A record is its body's length as a varint, the body, and a CRC-32C
// of both. docs/log-format.md has the rest.

namespace tickline {

inline constexpr std::string_view log_magic = "TICKLOG";
inline constexpr std::uint8_t log_version = 1;
inline constexpr std::size_t log_prefix_bytes = log_magic.size() + 1;
inline constexpr std::size_t max_record_bytes = 32UL << 20;
inline constexpr std::size_t record_crc_bytes = 4;

std::uint32_t crc32c(Bytes bytes);

void append_record(Buffer& log, Bytes body);

struct Framed {
  enum class State : std::uint8_t { whole, cut_short, damaged };

  State state = State::cut_short;
  /// These two only when it is whole. The body is not empty.
  Bytes body;
  std::size_t size = 0;
};

/// The record that `bytes` start with.
Framed first_record(Bytes bytes);

}  // namespace tickline
