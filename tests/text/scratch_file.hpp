#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include <tickline/error.hpp>

namespace tickline::io {

/// A file that lasts as long as this object. One at a time.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view bytes) { std::ofstream(path_, std::ios::binary) << bytes; }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  static std::string path() { return testing::TempDir() + "tickline-text-" + std::to_string(getpid()); }

 private:
  std::filesystem::path path_ = path();
};

/// The error's message, with "file" in place of the scratch file's path.
template <class T>
std::string message_of(const Result<T>& result) {
  if (result) return "no error";
  std::string message = result.error().message;
  const std::string path = ScratchFile::path();
  while (message.contains(path)) message.replace(message.find(path), path.size(), "file");
  return message;
}

}  // namespace tickline::io
