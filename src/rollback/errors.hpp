#pragma once

#include <string_view>
#include <tickline/rollback/requests.hpp>
#include <utility>

namespace tickline::rollback {

inline std::unexpected<Error> failure(ErrorKind kind, std::string message) {
  return std::unexpected(Error{kind, std::move(message)});
}

inline std::unexpected<Error> invalid(std::string message) {
  return failure(ErrorKind::invalid_request, std::move(message));
}

inline Result<> check_range(std::string_view name, auto value, std::int64_t least, std::int64_t most) {
  if (std::cmp_greater_equal(value, least) && std::cmp_less_equal(value, most)) return {};
  return invalid(std::string(name) + " is " + std::to_string(value) + ", and must be from " + std::to_string(least) +
                 " to " + std::to_string(most));
}

/// The first failure, if any.
inline Result<> all_of(std::initializer_list<Result<>> results) {
  for (const Result<>& result : results) {
    if (!result) return result;
  }
  return {};
}

}  // namespace tickline::rollback
