#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tickline::rollback::meeting {

/// Names a meeting.
using Code = std::uint64_t;
inline constexpr unsigned code_bits = 40;

/// As in "7KQ2-M9XD".
std::string code_text(Code code);
/// As a person may have typed or pasted it.
std::optional<Code> parse_code(std::string_view typed);

/// Gives its holder one place in one meeting.
struct Ticket {
  Code code = 0;
  std::array<std::uint8_t, 16> secret{};
};

std::string ticket_text(const Ticket& ticket);
std::optional<Ticket> parse_ticket(std::string_view text);

}  // namespace tickline::rollback::meeting
