#pragma once

#include "log/records.hpp"

// A log's header as the routes and the tools show it.

namespace tickline {

std::string_view name_of(NetcodeModel model);
/// A relay's is its game's name with `-relay` behind it.
std::string world_of(const LogHeader& header);
/// As `2026-01-31T12:00:00.000Z`.
std::string utc_text(std::uint64_t milliseconds_since_1970);

}  // namespace tickline
