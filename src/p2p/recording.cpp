// Gives a game's recorder real files and cryptography.

#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <tickline/rollback/game_session.hpp>

#include "rollback/errors.hpp"
#include "session/match_recorder.hpp"

namespace tickline::detail {
namespace {

std::unexpected<Error> cannot_record(const std::filesystem::path& path, const std::string& cause) {
  return fail("disk_failed", "can't record to " + path.string() + ": " + cause);
}

std::string last_system_error() { return std::generic_category().message(errno); }

/// It is only written, and never synced, so that a frame seldom waits for it.
class RecordingFile final : public LogFile {
 public:
  static Result<std::unique_ptr<LogFile>> create(const std::filesystem::path& path) {
    std::error_code error;
    if (std::filesystem::file_size(path, error) > 0 && !error)
      return cannot_record(path, "the file is already there; delete it, or give another name");
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0) return cannot_record(path, last_system_error());
    return std::make_unique<RecordingFile>(path, descriptor);
  }

  RecordingFile(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  RecordingFile(const RecordingFile&) = delete;
  RecordingFile& operator=(const RecordingFile&) = delete;
  ~RecordingFile() override { ::close(descriptor_); }

  /// A failure may leave a part of a record, as a crash does. The recorder then stops.
  Result<> append(Bytes bytes) override {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written < 0 && errno == EINTR) continue;
      if (written < 0) return cannot_record(path_, last_system_error());
      size_ += static_cast<std::uint64_t>(written);
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
    return {};
  }
  std::uint64_t size() const override { return size_; }
  std::uint64_t durable_size() const override { return 0; }
  void retire() override {}

  Result<std::size_t> read(std::uint64_t /*offset*/, std::span<std::uint8_t> /*out*/) override {
    return only_written();
  }
  Result<std::size_t> read_if_ready(std::uint64_t offset, std::span<std::uint8_t> out) override {
    return read(offset, out);
  }
  Result<> resume_at(std::uint64_t /*size*/) override { return only_written(); }
  std::string set_aside() override { return path_.string(); }

 private:
  std::unexpected<Error> only_written() const { return cannot_record(path_, "a recording is only appended to"); }

  std::filesystem::path path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

/// The logs of one match, signed by a key that is made for them and then forgotten.
class RecordingFiles final : private Hasher, private Signer {
 public:
  RecordingFiles(std::filesystem::path path, std::unique_ptr<LogFile> first)
      : path_(std::move(path)), first_(std::move(first)) {
    crypto_sign_keypair(public_key_.data(), key_pair_.data());
  }

  Result<LogWriter> open(LogHeader header) {
    auto file = first_ ? std::move(first_) : RecordingFile::create(next_free_path());
    if (!file) return std::unexpected(file.error());
    const auto date = std::chrono::system_clock::now().time_since_epoch();
    header.created_at = static_cast<std::uint64_t>(date / std::chrono::milliseconds(1));
    return LogWriter(*std::move(file), std::move(header), {this, this});
  }

 private:
  std::filesystem::path next_free_path() {
    std::filesystem::path path = path_;
    std::error_code error;
    do {
      ++part_;
      path.replace_filename(path_.stem().string() + "-" + std::to_string(part_) + path_.extension().string());
    } while (std::filesystem::exists(path, error));
    return path;
  }

  Digest sha256(Bytes bytes) const override {
    Digest digest{};
    crypto_hash_sha256(digest.data(), bytes.data(), bytes.size());
    return digest;
  }
  PublicKey public_key() const override { return public_key_; }
  Signature sign(Bytes message) const override {
    Signature signature{};
    crypto_sign_detached(signature.data(), nullptr, message.data(), message.size(), key_pair_.data());
    return signature;
  }

  std::filesystem::path path_;
  /// Opened at once, so that a wrong path is refused before the match.
  std::unique_ptr<LogFile> first_;
  int part_ = 1;
  PublicKey public_key_{};
  std::array<std::uint8_t, crypto_sign_SECRETKEYBYTES> key_pair_{};
};

}  // namespace

rollback::Result<> AnyRollbackGame::record(const std::string& path) {
  if (recorder_) return rollback::invalid("the match is being recorded already; call stop_recording first");
  if (sodium_init() < 0) return rollback::invalid("libsodium can't start");
  auto first = RecordingFile::create(path);
  if (!first) return rollback::failure(rollback::ErrorKind::file_failure, first.error().message);
  const auto files = std::make_shared<RecordingFiles>(path, *std::move(first));
  recorder_ = std::make_unique<rollback::MatchRecorder>(
      *runner_, [files](LogHeader header) { return files->open(std::move(header)); });
  return {};
}

}  // namespace tickline::detail
