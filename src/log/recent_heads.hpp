#pragma once

#include "log/records.hpp"

namespace tickline {

/// The heads that a vouch may name.
class RecentHeads {
 public:
  struct Entry {
    std::uint64_t offset = 0;
    TickNumber tick = 0;
    Digest digest{};
  };

  void add(std::uint64_t offset, const Head& head) {
    entries_[count_++ % entries_.size()] = {offset, head.tick, head.digest};
  }

  /// Null if there is none at that offset.
  const Entry* find(std::uint64_t offset) const {
    const auto found = std::ranges::find(entries_, offset, &Entry::offset);  // NOLINT(readability-qualified-auto)
    return offset == 0 || found == entries_.end() ? nullptr : &*found;
  }

 private:
  std::array<Entry, Vouch::reach> entries_{};
  std::size_t count_ = 0;
};

}  // namespace tickline
