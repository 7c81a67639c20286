#include "host/routes.hpp"

#include <nlohmann/json.hpp>

#include "host/gate.hpp"
#include "host/responses.hpp"
#include "host/status_routes.hpp"
#include "host/storage.hpp"

namespace tickline {

Routes::Routes(RoutesConfig config, Exposure exposure, const Node& node, const Sockets& sockets,
               io::Certificates& certificates, Storage* storage)
    : config_(std::move(config)),
      exposure_(std::move(exposure)),
      node_(&node),
      sockets_(&sockets),
      certificates_(&certificates),
      storage_(storage) {
  if (!config_.web_folder.empty()) files_.emplace(config_.web_folder);
  if (storage != nullptr) logs_.emplace(storage->folder(), node, config_.admin_token);
}

io::HttpResponse Routes::handle(const io::HttpRequest& request) const {
  const bool for_logs = logs_ && is_logs_path(request.path);
  const bool for_any_site = for_logs || request.path == transports_path;
  if (!for_any_site && request.path != "/healthz" && request.path != "/v1/rooms") return page(request);
  const std::string_view origin = request.header("origin");
  if (for_any_site && request.method == "OPTIONS") return for_other_sites(preflight_response(), origin);
  if (request.method != "GET") {
    return with_header(io::error_response(405, "method_not_allowed", "this route takes GET"), "Allow", "GET, HEAD");
  }
  if (for_any_site) return for_other_sites(for_logs ? logs_->handle(request) : transports(request), origin);
  if (request.path == "/healthz") return health_response(config_, *node_, *sockets_, storage_);
  if (auto refusal = refuse_unless_admin(request, config_.admin_token)) return *std::move(refusal);
  return rooms_response(config_, *node_);
}

io::HttpResponse Routes::page(const io::HttpRequest& request) const {
  auto file = files_ ? files_->serve(request) : std::nullopt;
  if (!file) return io::error_response(404, "not_found", "there is nothing at " + quoted_text(request.path));
  // A page of another site can import the SDK from here.
  if (request.path.starts_with("/sdk/")) file = for_other_sites(*std::move(file), request.header("origin"));
  if (config_.content_security_policy.empty()) return *std::move(file);
  return with_header(*std::move(file), "Content-Security-Policy", config_.content_security_policy);
}

io::HttpResponse Routes::transports(const io::HttpRequest& request) const {
  if (!sockets_->has_quic()) return json_response({{"quic", nullptr}});
  const io::ListenAddress& advertised = exposure_.public_quic;
  nlohmann::ordered_json quic;
  if (!advertised.host.empty()) quic["host"] = advertised.host;
  quic["port"] = advertised.port != 0 ? advertised.port : sockets_->port();
  auto& hashes = quic["certificate_hashes"] = nlohmann::ordered_json::array();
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

}  // namespace tickline
