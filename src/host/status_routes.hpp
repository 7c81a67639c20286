#pragma once

#include "host/routes.hpp"

namespace tickline {

/// `/healthz`. `storage` is null on a server without logs.
io::HttpResponse health_response(const RoutesConfig& config, const Node& node, const Sockets& sockets,
                                 const Storage* storage);
/// `/v1/rooms`.
io::HttpResponse rooms_response(const RoutesConfig& config, const Node& node);

}  // namespace tickline
