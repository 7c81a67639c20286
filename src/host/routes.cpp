#include "host/routes.hpp"

#include <nlohmann/json.hpp>

#include "host/gate.hpp"
#include "io/crypto/sodium.hpp"
#include "io/text/strings.hpp"

namespace tickline {
namespace {

using Json = nlohmann::ordered_json;

io::HttpResponse json_response(const Json& body) {
  return {.content_type = "application/json",
          .body = body.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n",
          .headers = {{"Cache-Control", "no-store"}}};
}

io::HttpResponse with_header(io::HttpResponse response, std::string name, std::string value) {
  response.headers.emplace_back(std::move(name), std::move(value));
  return response;
}

/// The gate has turned away the origins that are not allowed.
io::HttpResponse for_other_sites(io::HttpResponse response, const io::HttpRequest& request) {
  response.headers.emplace_back("Vary", "Origin");
  const std::string_view origin = request.header("origin");
  if (origin.empty()) return response;
  return with_header(std::move(response), "Access-Control-Allow-Origin", std::string(origin));
}

io::HttpResponse preflight_response() {
  return {.status = 204,
          .headers = {{"Access-Control-Allow-Methods", "GET"},
                      {"Access-Control-Allow-Headers", "*"},
                      {"Access-Control-Allow-Private-Network", "true"}}};
}

}  // namespace

Routes::Routes(RoutesConfig config, Exposure exposure, const Node& node, const Sockets& sockets,
               io::Certificates& certificates)
    : config_(std::move(config)),
      exposure_(std::move(exposure)),
      node_(&node),
      sockets_(&sockets),
      certificates_(&certificates) {
  if (!config_.web_folder.empty()) files_.emplace(config_.web_folder);
}

io::HttpResponse Routes::handle(const io::HttpRequest& request) const {
  if (request.path != "/healthz" && request.path != "/v1/rooms" && request.path != transports_path) {
    auto file = files_ ? files_->serve(request) : std::nullopt;
    if (!file) return io::error_response(404, "not_found", "there is nothing at " + quoted_text(request.path));
    if (config_.content_security_policy.empty()) return *std::move(file);
    return with_header(*std::move(file), "Content-Security-Policy", config_.content_security_policy);
  }
  if (request.path == transports_path && request.method == "OPTIONS")
    return for_other_sites(preflight_response(), request);
  if (request.method != "GET") {
    return with_header(io::error_response(405, "method_not_allowed", "this route takes GET"), "Allow", "GET, HEAD");
  }
  if (request.path == "/healthz") return health();
  if (request.path == transports_path) return for_other_sites(transports(request), request);
  if (is_admin(request)) return rooms();
  const char* cause = config_.admin_token.empty() ? "this server has no admin token; set one in its config"
                                                  : "send the admin token as `Authorization: Bearer TOKEN`";
  return with_header(io::error_response(401, "unauthorized", cause), "WWW-Authenticate", "Bearer");
}

bool Routes::is_admin(const io::HttpRequest& request) const {
  const std::string_view value = request.header("authorization");
  const std::size_t space = value.find(' ');
  return !config_.admin_token.empty() && space != std::string_view::npos &&
         io::lower_case(value.substr(0, space)) == "bearer" &&
         io::equal_secrets(io::trim(value.substr(space)), config_.admin_token);
}

io::HttpResponse Routes::health() const {
  const NodeCounters& counters = node_->counters();
  return json_response(
      {{"status", "ok"},
       {"node", config_.node_name},
       {"region", config_.region},
       {"rooms", node_->admission().rooms().size()},
       {"connections", node_->connection_count()},
       {"connections_by_transport", {{"websocket", sockets_->web_socket_count()}, {"quic", sockets_->quic_count()}}},
       {"malformed_packets", counters.malformed_packets},
       {"refusals", counters.refusals},
       {"snapshots_sent", counters.snapshots_sent},
       {"snapshots_skipped", counters.snapshots_skipped},
       {"ticks_put_off", counters.ticks_put_off}});
}

io::HttpResponse Routes::transports(const io::HttpRequest& request) const {
  if (!sockets_->has_quic()) return json_response({{"quic", nullptr}});
  const io::ListenAddress& advertised = exposure_.public_quic;
  Json quic;
  if (!advertised.host.empty()) quic["host"] = advertised.host;
  quic["port"] = advertised.port != 0 ? advertised.port : sockets_->port();
  Json& hashes = quic["certificate_hashes"] = Json::array();
  for (const auto& hash : certificates_->pins_for(quic_host_for(request), io::Moment::now()))
    hashes.push_back(to_hex(hash));
  return json_response({{"quic", quic}});
}

// The headers need no trust here: a client that lies in them only gets an answer that it can't use.
std::string Routes::quic_host_for(const io::HttpRequest& request) const {
  if (!exposure_.public_quic.host.empty()) return exposure_.public_quic.host;
  const auto forwarded = io::split_header_list(request.header("x-forwarded-host"));
  const bool has_forwarded = !forwarded.empty() && !forwarded.front().empty();
  if (!has_forwarded && exposure_.public_url && !request.header("x-forwarded-for").empty())
    return exposure_.public_url->host;
  const auto url = io::parse_url(has_forwarded ? forwarded.front() : request.header("host"));
  return url ? url->host : "";
}

io::HttpResponse Routes::rooms() const {
  Json list = Json::array();
  for (const auto& room : node_->admission().rooms()) {
    list.push_back({{"id", room->settings().id},
                    {"world_id", room->settings().world},
                    {"node", config_.node_name},
                    {"state", "running"},
                    {"tick", room->history().tick()},
                    {"players", room->player_count()},
                    {"capacity", room->settings().capacity},
                    {"tick_rate", room->tick_rate()}});
  }
  return json_response({{"rooms", list}});
}

}  // namespace tickline
