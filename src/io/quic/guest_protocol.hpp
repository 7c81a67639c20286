#pragma once

#include <memory>

#include "io/quic/udp_batches.hpp"

namespace tickline::io {

/// Another protocol on a QUIC server's port.
class GuestProtocol {
 public:
  virtual ~GuestProtocol() = default;
  /// False leaves the packet to QUIC. The answers leave before any room ticks.
  virtual bool take(const quic::Arrival& arrival, quic::SendBatch& answers, TimePoint now) = 0;
  /// Called on each poll.
  virtual void maintain(TimePoint now) = 0;
  /// While it is, any packet wakes the server.
  virtual bool urgent(TimePoint now) const = 0;
};

}  // namespace tickline::io
