#pragma once

#include <array>

#include "session/items.hpp"
#include "session/lineup.hpp"

namespace tickline::rollback {

enum class Phase : std::uint8_t {
  /// It knows that the match runs without it, and waits for a snapshot.
  outside,
  /// It has a state to start from, and waits until every member counts it in.
  waiting,
  running,
};

enum class Standing : std::uint8_t {
  member,
  /// Its packets are ignored. The others have yet to agree on how many of its inputs count.
  suspected,
  gone,
};

/// What one machine believes about all machines. It is sent whenever it changes, until it is acknowledged.
struct Report {
  struct Stay {
    Standing standing = Standing::member;
    /// The first frame of the machine's latest stay in the match, by which stays are told apart.
    FrameNumber since = 0;
    /// It is gone, asks to come back, and can be reached.
    bool welcome = false;

    bool operator==(const Stay&) const = default;
  };

  Stay& stay(int peer) { return stays[static_cast<std::size_t>(peer)]; }
  const Stay& stay(int peer) const { return stays[static_cast<std::size_t>(peer)]; }
  FrameNumber& end(int player) { return ends[static_cast<std::size_t>(player)]; }
  FrameNumber end(int player) const { return ends[static_cast<std::size_t>(player)]; }
  bool is_member(int peer) const { return stay(peer).standing == Standing::member; }

  void write(BitWriter& out, const Lineup& lineup) const;
  static Report read(BitReader& in, const Lineup& lineup);
  bool operator==(const Report&) const = default;

  Phase phase = Phase::waiting;
  /// Grows while a snapshot is coming in, so that the others keep waiting.
  std::uint64_t progress = 0;
  std::array<Stay, max_players> stays{};
  /// For the players of machines that are not members: the first frame whose input is missing.
  std::array<FrameNumber, max_players> ends{};
};

}  // namespace tickline::rollback
