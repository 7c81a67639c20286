#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "io/quic/limits.hpp"
#include "io/quic/udp_socket.hpp"

namespace tickline::io::quic {

struct Arrival {
  Path path;
  Bytes bytes;
  TimePoint time;
};

/// Room for a local address, and a time stamp or a segment size.
struct alignas(cmsghdr) ControlSpace {
  std::array<std::uint8_t, CMSG_SPACE(sizeof(in6_pktinfo)) + CMSG_SPACE(sizeof(timespec))> bytes{};
};

/// Reads many packets with one call.
class ReceiveBatch {
 public:
  explicit ReceiveBatch(std::size_t capacity);

  /// What has arrived, valid until the next call. A packet that is too large comes out empty. The error is an `errno`
  /// value.
  std::expected<std::span<const Arrival>, int> read(const UdpSocket& socket, TimePoint now);
  std::size_t capacity() const { return arrivals_.size(); }

 private:
  void prepare(std::size_t index);

  std::vector<Arrival> arrivals_;
  std::vector<mmsghdr> messages_;
  std::vector<iovec> parts_;
  std::vector<ControlSpace> controls_;
  Buffer space_;
};

/// Sends many packets with one call. A run of full packets on one path passes through the kernel as one.
class SendBatch {
 public:
  /// The socket outlives this.
  SendBatch(const UdpSocket& socket, std::size_t capacity);

  /// Where to write the next packet. Sends the batch first if it is full.
  std::span<std::uint8_t> space();
  /// Takes the packet that was written there.
  void add(const Path& path, std::size_t size);
  void add_copy(const Path& path, Bytes packet);
  /// What the system won't take is lost, as it might be anywhere on the way.
  void send();

  /// The `errno` value of the last failure since this was last asked, or 0.
  int take_error() { return std::exchange(error_, 0); }
  std::uint64_t bytes_sent() const { return bytes_sent_; }

 private:
  struct Run {
    Path path;
    iovec part{};
    ControlSpace control;
  };

  msghdr describe(Run& run) const;

  const UdpSocket& socket_;
  std::vector<Run> runs_;
  std::vector<mmsghdr> messages_;
  Buffer space_;
  std::size_t used_ = 0;
  std::uint64_t bytes_sent_ = 0;
  int error_ = 0;
  bool segmenting_ = true;
};

}  // namespace tickline::io::quic
