#pragma once

#include "base/time.hpp"

namespace tickline {

/// The simulated path between one client and the server.
struct PathConditions {
  Duration rtt{};
  /// Each packet is up to this much later still.
  Duration jitter{};
  /// These three are from 0 to 1, in each direction.
  double loss = 0;
  /// A damaged packet fails the transport's integrity check, so it is as good as lost.
  double corruption = 0;
  double duplication = 0;
  /// Like WebSocket, where otherwise it is like QUIC.
  bool stream = false;
};

}  // namespace tickline
