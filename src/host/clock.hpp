#pragma once

#include "base/time.hpp"

namespace tickline {

inline TimePoint current_time() { return std::chrono::steady_clock::now(); }

}  // namespace tickline
