#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <tickline/error.hpp>
#include <vector>

#include "io/net/endpoint.hpp"

namespace tickline::io {

/// Resolves a name on a thread of its own, since the system's resolver can only block. Letting go of it never waits.
class HostLookup {
 public:
  /// An IP address needs no thread, and is done at once.
  static std::shared_ptr<const HostLookup> start(const std::string& host, std::uint16_t port);

  /// Null until it is done.
  const Result<std::vector<Endpoint>>* result() const { return done_ ? &result_ : nullptr; }

 private:
  void finish(Result<std::vector<Endpoint>> result);

  Result<std::vector<Endpoint>> result_;
  std::atomic<bool> done_ = false;
};

}  // namespace tickline::io
