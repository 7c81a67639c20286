#pragma once

#include <tickline/detail/field.hpp>
#include <tickline/error.hpp>

#include "base/bytes.hpp"

namespace tickline {

inline constexpr std::size_t max_schema_bytes = 128UL * 1024;

/// Leaves out the bindings, so two programs agree on the bytes exactly when they agree on the schema.
Buffer encode_schema(const detail::Schema& schema);

/// Also checks each field, and bounds the schema's depth and size.
Result<detail::Schema> decode_schema(Bytes bytes);

}  // namespace tickline
