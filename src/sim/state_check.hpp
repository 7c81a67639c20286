#pragma once

#include <optional>
#include <string>

#include "game/instance.hpp"
#include "replication/replica.hpp"

namespace tickline {

/// The first difference between the server's `frame` and what the replica's last packet vouched for, if any.
std::optional<std::string> find_mismatch(const Replica& replica, const Frame& frame);

}  // namespace tickline
