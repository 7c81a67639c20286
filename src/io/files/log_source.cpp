#include "io/files/log_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "io/files/files.hpp"

namespace tickline::io {
namespace {

class FileSource final : public LogSource {
 public:
  FileSource(Descriptor file, std::filesystem::path path, std::uint64_t size)
      : file_(std::move(file)), path_(std::move(path)), size_(size) {}

  std::uint64_t size() const override { return size_; }
  Result<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> out) override {
    if (offset >= size_) return 0;
    return read_at(file_, path_, offset, out.first(std::min<std::uint64_t>(out.size(), size_ - offset)));
  }

 private:
  Descriptor file_;
  std::filesystem::path path_;
  std::uint64_t size_;
};

}  // namespace

Result<std::unique_ptr<LogSource>> open_log_file(const std::filesystem::path& path) {
  Descriptor file = open_file(path, O_RDONLY);
  struct stat status = {};
  const int error = file && fstat(file.number(), &status) == 0 ? 0 : errno;
  const std::string name = quoted_text(path.string(), 1024);
  if (error == ENOENT || error == ENOTDIR) {
    return fail("file_not_found",
                "there is no file " + name + "; a server keeps its logs in logs/ and logs/live/ of its data folder");
  }
  if (error != 0) return fail("file_error", disk_error("read", path, error).error().message);
  if (S_ISDIR(status.st_mode)) return fail("file_error", name + " is a folder; name one .tlog file");
  if (!S_ISREG(status.st_mode))
    return fail("file_error", name + " is a pipe or a device; save the log to a file first");
  return std::make_unique<FileSource>(std::move(file), path, static_cast<std::uint64_t>(status.st_size));
}

}  // namespace tickline::io
