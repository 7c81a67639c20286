#pragma once

#include "link/messages.hpp"
#include "link/transport.hpp"

namespace tickline::relay {

class Session;

/// The server around a relay. It tells a session nothing more of a connection that the session has closed.
class Host {
 public:
  virtual ~Host() = default;
  virtual Transport& transport() const = 0;
  /// Tells the client why, and closes.
  virtual void refuse(ConnectionId id, const Refusal& refusal, TimePoint now) = 0;
  virtual void close(ConnectionId id, std::string_view reason) = 0;
  /// A line for the operator.
  virtual void log(const std::string& line, TimePoint now) = 0;
};

}  // namespace tickline::relay
