#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/bytes.hpp"

namespace tickline::io::quic {

constexpr std::string_view native_protocol = "tickline";
constexpr std::string_view http3_protocol = "h3";

/// The application's code in a native CONNECTION_CLOSE, and in the capsule that closes a WebTransport session.
enum class CloseCode : std::uint32_t {
  normal = 0,
  dismissed = 1,
  going_away = 2,
  refused = 3,
  protocol = 4,
  too_large = 5,
  too_slow = 6,
  timeout = 7,
};

void append_varint(Buffer& out, std::uint64_t value);
/// Takes a QUIC variable-length integer off the front. If it is cut short, takes and gives nothing.
std::optional<std::uint64_t> take_varint(Bytes& bytes);

/// A varint without a buffer.
class Varint {
 public:
  explicit Varint(std::uint64_t value);
  Bytes bytes() const { return Bytes(bytes_).last(size_); }

 private:
  std::array<std::uint8_t, 8> bytes_{};
  std::uint8_t size_ = 1;
};

/// Cuts the reliable lane's stream into its packets.
class PacketReader {
 public:
  explicit PacketReader(std::size_t max_packet_bytes) : max_packet_bytes_(max_packet_bytes) {}

  void feed(Bytes bytes);
  /// The next whole packet that isn't empty. Valid until the next call.
  std::optional<Bytes> next();
  /// A length over the limit was met, and nothing more will come.
  bool oversized() const { return oversized_; }

 private:
  Buffer held_;
  std::size_t taken_ = 0;
  std::size_t max_packet_bytes_;
  bool oversized_ = false;
};

}  // namespace tickline::io::quic
