#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bytes.hpp"

namespace tickline::io {

/// What lies between a `Socket`'s user and the wire. It does no input or output itself.
class Cipher {
 public:
  virtual ~Cipher() = default;

  /// Takes all of `received`, and writes the plain bytes that it completes to the start of `space`. Returns their
  /// number. `received` may be a part of `space` that starts `limits::cipher_record_bytes` in.
  virtual std::size_t open(Bytes received, std::span<std::uint8_t> space) = 0;
  /// Appends to `wire`. Only once `established`.
  virtual void seal(Bytes plain) = 0;
  /// Appends its farewell to `wire`, once. Only once `established`.
  virtual void finish() = 0;

  /// What is ready to be sent.
  Buffer wire;
  bool established = false;
  /// Nothing more will be opened.
  bool ended = false;
};

}  // namespace tickline::io
