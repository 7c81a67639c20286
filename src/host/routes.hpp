#pragma once

#include "host/exposure.hpp"
#include "host/sockets.hpp"
#include "io/http/static_files.hpp"
#include "io/tls/certificates.hpp"
#include "node/node.hpp"

namespace tickline {

struct RoutesConfig {
  /// Empty turns the admin routes off.
  std::string admin_token;
  /// Empty serves no pages.
  std::string web_folder;
  /// Sent with the pages, unless empty.
  std::string content_security_policy;
  std::string node_name = "local";
  std::string region;
};

/// A node's HTTP interface.
class Routes {
 public:
  /// The references outlive this.
  Routes(RoutesConfig config, Exposure exposure, const Node& node, const Sockets& sockets,
         io::Certificates& certificates);

  io::HttpResponse handle(const io::HttpRequest& request) const;

 private:
  io::HttpResponse health() const;
  io::HttpResponse rooms() const;
  io::HttpResponse transports(const io::HttpRequest& request) const;
  std::string quic_host_for(const io::HttpRequest& request) const;
  bool is_admin(const io::HttpRequest& request) const;

  RoutesConfig config_;
  Exposure exposure_;
  const Node* node_;
  const Sockets* sockets_;
  io::Certificates* certificates_;
  std::optional<io::StaticFiles> files_;
};

}  // namespace tickline
