#pragma once

#include <optional>
#include <string>

#include "game/instance.hpp"
#include "replication/replica.hpp"

namespace tickline {

/// Compares all that the replica's last packet vouched for with the server's frame for that tick, less what the
/// viewer may not see, and names the first difference. `model` is the server's. Which rows of a filtered table the
/// viewer should have is the game's affair, and is not checked.
std::optional<std::string> find_mismatch(const Replica& replica, Seat viewer, const Model& model, const Frame& frame);

/// How many ticks older than the replica's newest snapshot its entities are.
struct Staleness {
  void add(const Replica& replica);
  double mean() const { return count == 0 ? 0 : static_cast<double>(total) / static_cast<double>(count); }

  std::uint64_t count = 0;
  TickNumber total = 0;
  TickNumber most = 0;
};

}  // namespace tickline
