#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tickline {

/// Counts a room's ticks. It never wraps, whatever the wire carries.
using TickNumber = std::int64_t;

/// A player's place in a room, from 0 to the room's capacity less one. It is given out again after a leave.
enum class Seat : std::uint16_t { none = 0xffff };

constexpr std::size_t index_of(Seat seat) { return static_cast<std::size_t>(seat); }

/// Names a row of a table. A slot's next occupant gets a new id, until the slot has had 65,535 of them.
enum class EntityId : std::uint32_t { none = 0 };

/// A player's identity: an Ed25519 public key.
using PublicKey = std::array<std::uint8_t, 32>;
/// The 32 random bytes from which an Ed25519 key pair follows.
using SecretKey = std::array<std::uint8_t, 32>;

}  // namespace tickline
