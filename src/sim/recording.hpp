#pragma once

#include "log/archive.hpp"
#include "sim/disk.hpp"

namespace tickline {

/// Takes the log of one simulated run. With real cryptography, the log verifies like a server's.
class RunRecording {
 public:
  /// Both outlive it.
  RunRecording(Crypto& crypto, const Signer& signer) : archive_(disk_, crypto, signer, nullptr) {}
  RunRecording(const RunRecording&) = delete;
  RunRecording& operator=(const RunRecording&) = delete;

  Archive& archive() { return archive_; }
  void advance(TimePoint now) { disk_.advance(now); }
  /// After the run.
  Result<Bytes> log() const;

 private:
  SimulatedDisk disk_{0};
  Archive archive_;
};

}  // namespace tickline
