#pragma once

#include <tickline/error.hpp>

namespace tickline {

/// "code: message", or "ok".
template <class T>
std::string outcome_of(const Result<T>& result) {
  return result ? "ok" : result.error().code + ": " + result.error().message;
}

}  // namespace tickline
