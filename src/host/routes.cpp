#include "host/routes.hpp"

#include <nlohmann/json.hpp>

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

}  // namespace

Routes::Routes(RoutesConfig config, const Node& node) : config_(std::move(config)), node_(&node) {
  if (!config_.web_folder.empty()) files_.emplace(config_.web_folder);
}

io::HttpResponse Routes::handle(const io::HttpRequest& request) const {
  if (request.path != "/healthz" && request.path != "/v1/rooms") {
    auto file = files_ ? files_->serve(request) : std::nullopt;
    if (!file) return io::error_response(404, "not_found", "there is nothing at " + quoted_text(request.path));
    if (config_.content_security_policy.empty()) return *std::move(file);
    return with_header(*std::move(file), "Content-Security-Policy", config_.content_security_policy);
  }
  if (request.method != "GET") {
    return with_header(io::error_response(405, "method_not_allowed", "this route takes GET"), "Allow", "GET, HEAD");
  }
  if (request.path == "/healthz") return health();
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
  return json_response({{"status", "ok"},
                        {"node", config_.node_name},
                        {"region", config_.region},
                        {"rooms", node_->admission().rooms().size()},
                        {"connections", node_->connection_count()},
                        {"malformed_packets", counters.malformed_packets},
                        {"refusals", counters.refusals},
                        {"snapshots_sent", counters.snapshots_sent},
                        {"snapshots_skipped", counters.snapshots_skipped},
                        {"ticks_put_off", counters.ticks_put_off}});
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
