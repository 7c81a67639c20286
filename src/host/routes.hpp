#pragma once

#include "io/http/static_files.hpp"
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
  /// `node` outlives this.
  Routes(RoutesConfig config, const Node& node);

  io::HttpResponse handle(const io::HttpRequest& request) const;

 private:
  io::HttpResponse health() const;
  io::HttpResponse rooms() const;
  bool is_admin(const io::HttpRequest& request) const;

  RoutesConfig config_;
  const Node* node_;
  std::optional<io::StaticFiles> files_;
};

}  // namespace tickline
