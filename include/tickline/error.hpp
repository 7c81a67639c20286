#pragma once

#include <expected>
#include <string>
#include <utility>

namespace tickline {

struct Error {
  /// Stable and meant for programs, such as `room_full`.
  std::string code;
  /// Meant for people: the cause, and what to do about it.
  std::string message;
};

template <class T = void>
using Result = std::expected<T, Error>;

inline std::unexpected<Error> fail(std::string code, std::string message) {
  return std::unexpected(Error{std::move(code), std::move(message)});
}

}  // namespace tickline
