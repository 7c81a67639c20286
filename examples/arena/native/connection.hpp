#pragma once

#include <stdexcept>
#include <tickline/rollback.hpp>

#include "options.hpp"

namespace arena {

namespace rollback = tickline::rollback;

/// Any failure ends this program, and `main` prints it.
template <class T, class Error>
T or_throw(std::expected<T, Error> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// Finds the other machines, by their addresses or by a code at a server.
class Connection {
 public:
  explicit Connection(Options options);

  /// Call it until it is true: then the configs can be made.
  bool poll_ready();
  rollback::P2PConfig player_config() const;
  rollback::SpectatorConfig spectator_config() const;

  /// Empty without a server, and until it has answered.
  std::string code() const { return meeting_ ? meeting_->code() : ""; }
  /// 0 with a server.
  int port() const { return socket_ ? socket_->port() : 0; }
  /// For people, while `poll_ready` is false.
  std::string progress() const;
  /// `direct`, `forwarded` or `none`.
  const char* path(int player) const;

 private:
  Options options_;
  /// One of the two.
  std::shared_ptr<rollback::UdpTransport> socket_;
  std::optional<rollback::Meeting> meeting_;
  bool code_announced_ = false;
};

}  // namespace arena
