#include "io/http/message.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tickline::io {

std::string_view HttpRequest::header(std::string_view lower_case_name) const {
  for (const auto& [name, value] : headers) {
    if (name == lower_case_name) return value;
  }
  return {};
}

HttpResponse error_response(int status, std::string_view code, std::string_view message) {
  const nlohmann::json body = {{"error", {{"code", code}, {"message", message}}}};
  return {.status = status,
          .content_type = "application/json",
          .body = body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

std::string error_message_in(std::string_view body) {
  const auto json = nlohmann::json::parse(body, nullptr, false);
  const auto error = json.find("error");
  if (error == json.end()) return {};
  const auto message = error->find("message");
  return message != error->end() && message->is_string() ? message->get<std::string>() : std::string();
}

std::vector<std::string_view> split_header_list(std::string_view value) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= value.size();) {
    const std::size_t end = std::min(value.find(',', start), value.size());
    std::string_view item = value.substr(start, end - start);
    item.remove_prefix(std::min(item.find_first_not_of(" \t"), item.size()));
    items.push_back(item.substr(0, item.find_last_not_of(" \t") + 1));
    start = end + 1;
  }
  return items;
}

}  // namespace tickline::io
