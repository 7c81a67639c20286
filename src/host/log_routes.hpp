#pragma once

#include "io/http/message.hpp"

namespace tickline {

class Node;
namespace io {
class LogFolder;
}

/// `/v1/logs` and `/v1/logs/ID`. No answer waits for the disk on the caller's thread.
class LogRoutes {
 public:
  /// Both references outlive this and its responses.
  LogRoutes(io::LogFolder& folder, const Node& node, std::string admin_token)
      : folder_(&folder), node_(&node), admin_token_(std::move(admin_token)) {}

  /// A GET of a path that `is_logs_path`.
  io::HttpResponse handle(const io::HttpRequest& request) const;

 private:
  io::HttpResponse list(const io::HttpRequest& request) const;
  io::HttpResponse download(const std::string& id, const io::HttpRequest& request) const;

  io::LogFolder* folder_;
  const Node* node_;
  std::string admin_token_;
};

}  // namespace tickline
