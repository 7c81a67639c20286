#include "cli/record_file.hpp"

#include <fstream>

#include "io/text/strings.hpp"
#include "log/framing.hpp"

namespace tickline::cli {
namespace {

SecretKey key_from_seed(std::uint64_t seed) {
  SecretKey key{};
  std::ranges::copy(std::bit_cast<std::array<std::uint8_t, sizeof seed>>(seed), key.begin());
  return key;
}

std::unexpected<Error> cannot_write_log(const std::filesystem::path& path, const std::string& cause) {
  return fail("file_error", "--record: can't write " + io::printable(path.string()) + ": " + cause);
}

}  // namespace

RecordFile::RecordFile(std::filesystem::path path, std::uint64_t seed)
    : path_(std::move(path)), signer_(key_from_seed(seed)) {}

Result<> RecordFile::check() const {
  std::error_code error;
  if (std::filesystem::is_regular_file(path_, error)) {
    std::string start(log_magic.size(), '\0');
    std::ifstream existing(path_, std::ios::binary);
    existing.read(start.data(), std::ssize(start));
    if (existing.gcount() > 0 && start != log_magic)
      return cannot_write_log(path_, "it holds something other than a log; give another name");
  }
  if (!std::ofstream(path_, std::ios::app)) return cannot_write_log(path_, std::generic_category().message(errno));
  return {};
}

Result<> RecordFile::write() const {
  const auto log = recording_.log();
  if (!log) return std::unexpected(log.error());
  std::ofstream file(path_, std::ios::binary);
  file << as_text(*log) << std::flush;
  if (!file) return cannot_write_log(path_, std::generic_category().message(errno));
  return {};
}

}  // namespace tickline::cli
