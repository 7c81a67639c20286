#pragma once

#include <filesystem>

#include "io/crypto/sodium.hpp"
#include "sim/recording.hpp"

namespace tickline::cli {

/// Where `simulate --record` puts its log. The key follows from the seed, so a run always gives the same file.
class RecordFile {
 public:
  RecordFile(std::filesystem::path path, std::uint64_t seed);

  /// Before the run. It refuses to replace any file but a log.
  Result<> check() const;
  RunRecording& recording() { return recording_; }
  /// After the run.
  Result<> write() const;

 private:
  std::filesystem::path path_;
  io::SodiumCrypto crypto_;
  io::SodiumSigner signer_;
  RunRecording recording_{crypto_, signer_};
};

}  // namespace tickline::cli
