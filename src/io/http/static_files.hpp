#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "io/http/message.hpp"

namespace tickline::io {

/// Serves the files under a folder, with index.html standing for a folder. Browsers revalidate by ETag on each load.
class StaticFiles {
 public:
  /// A file is read whole, on the caller's thread. A larger one gets an error response.
  static constexpr std::size_t max_file_bytes = std::size_t{32} << 20;

  explicit StaticFiles(std::filesystem::path root);

  /// Nothing unless the request is a GET of a file here. Dot files, and links that leave the root, count as missing.
  std::optional<HttpResponse> serve(const HttpRequest& request) const;

 private:
  std::filesystem::path root_;
};

}  // namespace tickline::io
