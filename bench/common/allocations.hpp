#pragma once

#include <cstddef>

namespace tickline::bench {

/// This thread's calls of `operator new` so far. Linking allocations.cpp replaces that operator.
std::size_t allocations();

}  // namespace tickline::bench
