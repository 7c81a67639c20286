#pragma once

#include <cstddef>

#include "base/time.hpp"

// docs/meeting.md states these.

namespace tickline::rollback::meeting::limits {

constexpr std::size_t meetings = 1024;
constexpr int meetings_per_site = 16;
constexpr Duration lifetime = 12h;
constexpr Duration gathering_time = 1h;
/// A member that is silent for this long is sent nothing, and loses a player's place if the match has not begun.
constexpr Duration short_silence = 15s;
/// A joiner that is silent for this long loses its place when the last one is asked for.
constexpr Duration roll_call_silence = 2s;
/// A spectator loses its place after this, and a meeting ends when all its players are silent for as long.
constexpr Duration long_silence = 2min;

constexpr double wrong_guesses = 10;
constexpr double wrong_guesses_per_second = 0.1;
/// Each costs a key exchange.
constexpr double entries_per_site = 64;
constexpr double entries_per_site_second = 4;
constexpr double entries_per_second = 500;
constexpr double knocks_per_second = 10'000;
constexpr double questions_per_member_second = 20;
constexpr std::size_t remembered_sites = 65'536;

/// Two seconds' worth may go at once.
constexpr double forwarded_bytes_per_member_second = 256'000;
constexpr double forwarded_bytes_per_second = 32'000'000;
/// Added to each forwarded packet's size, for the headers around it.
constexpr std::size_t packet_overhead_bytes = 64;

}  // namespace tickline::rollback::meeting::limits
