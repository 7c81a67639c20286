#pragma once

#include <cstddef>
#include <expected>
#include <string>
#include <string_view>

#include <tickline/error.hpp>

namespace tickline::io {

/// "file:line: cause". Lines count from 1; 0 means the file as a whole.
inline std::unexpected<Error> file_error(std::string_view code, std::string_view file, std::size_t line,
                                         std::string_view cause) {
  std::string message(file);
  if (line != 0) message.append(":").append(std::to_string(line));
  return std::unexpected(Error{std::string(code), message.append(": ").append(cause)});
}

}  // namespace tickline::io
