#pragma once

#include "base/bytes.hpp"

namespace tickline {

/// FNV-1a. It tells accidental differences apart, and is no defence against forged ones.
class Checksum {
 public:
  void add(Bytes bytes) {
    for (const std::uint8_t byte : bytes) value_ = (value_ ^ byte) * 0x100000001b3;
  }
  void add(std::span<const std::uint32_t> words) {
    add(Bytes(reinterpret_cast<const std::uint8_t*>(words.data()), words.size_bytes()));
  }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace tickline
