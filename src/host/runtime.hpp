#pragma once

#include <memory>

#include "host/routes.hpp"
#include "io/beast/web_server.hpp"
#include "io/crypto/sodium.hpp"

namespace tickline {

struct RuntimeConfig {
  std::string host = "127.0.0.1";
  std::uint16_t port = 7777;
  std::vector<std::string> trusted_proxies;
  /// Per-address limits also apply to direct connections from this machine.
  bool limit_loopback = false;
  NodeConfig node;
  RoutesConfig routes;
};

/// A node on real sockets and the real clock. Destroying it tells the clients that the server is stopping.
class Runtime {
 public:
  static Result<std::unique_ptr<Runtime>> start(RuntimeConfig config);
  Runtime(RuntimeConfig config, std::unique_ptr<io::WebServer> web);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Drains the sockets, then runs one tick of each room that is due. Returns how many ran.
  int poll();
  /// Sleeps until `poll` has something to do, or a signal comes.
  void wait();

  std::uint16_t port() const { return web_->port(); }
  Node& node() { return node_; }

 private:
  std::unique_ptr<io::WebServer> web_;
  io::SodiumCrypto crypto_;
  Node node_;
  Routes routes_;
  io::HttpHandler handler_;
  TimePoint polled_at_;
};

}  // namespace tickline
