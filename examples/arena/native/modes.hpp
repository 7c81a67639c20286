#pragma once

#include "options.hpp"

namespace arena {

// Each gives the exit status, or throws.

int run_in_window(const Options& options);
int run_headless(const Options& options);

}  // namespace arena
