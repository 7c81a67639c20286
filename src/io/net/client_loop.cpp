#include "io/net/client_loop.hpp"

#include "io/net/client_reactor.hpp"

namespace tickline::io {

ClientLoop::ClientLoop() : reactor_(std::make_shared<ClientReactor>()) {}

// Each takes its own reference, because a handler may destroy the loop along with its client.
void ClientLoop::poll() { std::shared_ptr(reactor_)->poll(); }
void ClientLoop::run_until(TimePoint deadline) { std::shared_ptr(reactor_)->run_until(deadline); }

}  // namespace tickline::io
