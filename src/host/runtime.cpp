#include "host/runtime.hpp"

#include "host/clock.hpp"

namespace tickline {
namespace {

/// Rooms read their own connections on each tick. Those in a handshake or a slow room are read this often.
constexpr Duration max_poll_interval = 5ms;
constexpr Duration shutdown_patience = 250ms;

}  // namespace

Result<std::unique_ptr<Runtime>> Runtime::start(RuntimeConfig config) {
  const Limits& limits = config.node.limits;
  auto web = io::WebServer::listen({.host = config.host,
                                    .port = config.port,
                                    .trusted_proxies = config.trusted_proxies,
                                    .limit_loopback = config.limit_loopback,
                                    .max_connections = limits.max_connections,
                                    .max_connections_per_address = limits.max_connections_per_address,
                                    .max_message_bytes = max_client_packet_bytes,
                                    .handshake_timeout = limits.handshake_timeout});
  if (!web) return std::unexpected(web.error());
  return std::make_unique<Runtime>(std::move(config), *std::move(web));
}

Runtime::Runtime(RuntimeConfig config, std::unique_ptr<io::WebServer> web)
    : web_(std::move(web)),
      node_(std::move(config.node), *web_, crypto_, current_time()),
      routes_(std::move(config.routes), node_),
      handler_([this](const io::HttpRequest& request) { return routes_.handle(request); }) {}

Runtime::~Runtime() {
  node_.stop(current_time());
  web_->shut_down(shutdown_patience);
}

int Runtime::poll() {
  // One reading for both, so that a slow room runs no tick that fell due after its sockets were last read.
  polled_at_ = current_time();
  web_->poll(node_, handler_, polled_at_);
  return node_.update(polled_at_);
}

void Runtime::wait() {
  const TimePoint deadline = node_.next_deadline();
  web_->wait_until(web_->watched_count() == 0 ? deadline : std::min(deadline, polled_at_ + max_poll_interval));
}

}  // namespace tickline
