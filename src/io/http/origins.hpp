#pragma once

#include <span>
#include <string>
#include <string_view>
#include <tickline/error.hpp>
#include <vector>

namespace tickline::io {

/// The sites whose pages may connect.
class AllowedOrigins {
 public:
  /// Each entry is like `https://game.test` or `https://*.game.test`, or is `null` or `*`. None at all allows any.
  static Result<AllowedOrigins> parse(std::span<const std::string> entries);

  /// `origin` is an Origin header's value.
  bool contains(std::string_view origin) const;

 private:
  std::vector<std::string> entries_;
};

/// Whether an Origin header names the host and port of this Host header.
bool is_origin_of(std::string_view origin, std::string_view host_header);

}  // namespace tickline::io
