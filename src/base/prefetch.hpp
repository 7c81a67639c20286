#pragma once

#include <cstddef>
#include <span>

namespace tickline {

/// Starts loading memory into the cache. A server's state has gone cold by its next tick, and loads that are started
/// together take no longer than one.
template <class T>
void prefetch(std::span<T> memory) {
  constexpr std::size_t line = 64;
  // Past this the processor has seen the pattern.
  constexpr std::size_t most = 16 * line;
  const auto bytes = std::as_bytes(memory);
  for (std::size_t at = 0; at < bytes.size() && at < most; at += line) {
    __builtin_prefetch(&bytes[at]);
    // Without this, g++ finds that the loop does nothing, and drops it.
    asm volatile("");
  }
}

template <class T>
void prefetch_object(const T& object) {
  prefetch(std::span(&object, 1));
}

}  // namespace tickline
