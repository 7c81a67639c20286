#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/bytes.hpp"
#include "base/time.hpp"

namespace tickline::io {

class ClientReactor;

/// Called only inside `ClientLoop::poll` and `run_until`. Any may be empty, and any may destroy its client.
struct Handlers {
  std::function<void()> on_open;
  /// The packet is valid during the call.
  std::function<void(Bytes)> on_packet;
  /// The last call, made also when the connection never opened.
  std::function<void(std::string reason)> on_close;
};

/// Drives any number of clients on one thread. It may be destroyed before them.
class ClientLoop {
 public:
  ClientLoop();

  /// Handles what has arrived. Never blocks. Not to be called from a handler.
  void poll();

  /// Handles traffic as it arrives, until the deadline or a signal. Polls at least once.
  void run_until(TimePoint deadline);

  /// For the clients, each of which keeps a share.
  const std::shared_ptr<ClientReactor>& reactor() const { return reactor_; }

 private:
  std::shared_ptr<ClientReactor> reactor_;
};

}  // namespace tickline::io
