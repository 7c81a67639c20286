#pragma once

#include <tickline/error.hpp>

#include "base/time.hpp"
#include "wasm/imports.hpp"

// What the files of exports share. web/sdk/abi.ts and relay/abi.ts are the other side. Times are milliseconds.

#ifdef __wasm__
#define TICKLINE_EXPORT(name) __attribute__((export_name(#name))) name
#else
#define TICKLINE_EXPORT(name) name
#endif

namespace tickline::wasm {

inline TimePoint time_of(double milliseconds) { return TimePoint(from_seconds(milliseconds / 1000)); }

inline void report_failure(const Error& error) {
  page::on_failure(error.code.data(), error.code.size(), error.message.data(), error.message.size());
}

}  // namespace tickline::wasm
