#pragma once

#include <filesystem>

#include "log/store.hpp"

namespace tickline::io {

/// A file as it is now, for reading only. What a server adds later is not seen.
Result<std::unique_ptr<LogSource>> open_log_file(const std::filesystem::path& path);

}  // namespace tickline::io
