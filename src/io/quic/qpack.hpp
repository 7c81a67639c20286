#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "io/http/message.hpp"

namespace tickline::io::quic {

/// Reads a field section that uses no dynamic table. Nothing if it is malformed or over the limits on headers.
std::optional<HttpHeaders> decode_fields(Bytes section);

/// Names are in lower case. Empty if nghttp3 runs out of memory.
Buffer encode_fields(const HttpHeaders& fields);

}  // namespace tickline::io::quic
