#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tickline::io {

/// The known name that `typed` is most likely a slip for, or nothing when none is close. Ignores letter case, and
/// reads hyphens and spaces as underscores.
std::optional<std::string> closest_name(std::string_view typed, std::span<const std::string> known);

}  // namespace tickline::io
