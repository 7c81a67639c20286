#pragma once

#include <cstdint>
#include <string>

namespace tickline {

/// As `2026-01-31T12:00:00.000Z`.
std::string utc_text(std::uint64_t milliseconds_since_1970);

}  // namespace tickline
