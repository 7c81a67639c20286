#include "io/quic/udp_batches.hpp"

#include <netinet/udp.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace tickline::io::quic {
namespace {

/// Under the 64 kB that one send may hold.
constexpr std::size_t max_run_bytes = 48 * limits::sent_packet_bytes;

template <class T>
T value_in(const cmsghdr* header) {
  T value{};
  std::memcpy(&value, CMSG_DATA(header), sizeof value);
  return value;
}

template <class T>
void append_control(msghdr& message, int level, int type, const T& value) {
  auto* header = reinterpret_cast<cmsghdr*>(static_cast<char*>(message.msg_control) + message.msg_controllen);
  header->cmsg_len = CMSG_LEN(sizeof value);
  header->cmsg_level = level;
  header->cmsg_type = type;
  std::memcpy(CMSG_DATA(header), &value, sizeof value);
  message.msg_controllen += CMSG_SPACE(sizeof value);
}

void read_controls(msghdr& message, Duration wall_time, Arrival& arrival) {
  for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr; header = CMSG_NXTHDR(&message, header)) {
    if (header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_TIMESTAMPNS) {
      const auto stamp = value_in<timespec>(header);
      const Duration age = wall_time - std::chrono::seconds(stamp.tv_sec) - Duration(stamp.tv_nsec);
      // The stamp is by the wall clock, which can be set.
      arrival.time -= std::clamp(age, Duration{}, limits::max_arrival_age);
    } else if (header->cmsg_level == IPPROTO_IP && header->cmsg_type == IP_PKTINFO) {
      arrival.path.local.v4.sin_addr = value_in<in_pktinfo>(header).ipi_addr;
    } else if (header->cmsg_level == IPPROTO_IPV6 && header->cmsg_type == IPV6_PKTINFO) {
      arrival.path.local.v6.sin6_addr = value_in<in6_pktinfo>(header).ipi6_addr;
    }
  }
}

}  // namespace

ReceiveBatch::ReceiveBatch(std::size_t capacity)
    : arrivals_(capacity),
      messages_(capacity),
      parts_(capacity),
      controls_(capacity),
      space_(capacity * limits::received_packet_bytes) {
  for (std::size_t i = 0; i < capacity; ++i) prepare(i);
}

void ReceiveBatch::prepare(std::size_t index) {
  parts_[index] = {&space_[index * limits::received_packet_bytes], limits::received_packet_bytes};
  messages_[index].msg_hdr = {.msg_name = &arrivals_[index].path.remote,
                              .msg_namelen = sizeof(Address),
                              .msg_iov = &parts_[index],
                              .msg_iovlen = 1,
                              .msg_control = &controls_[index],
                              .msg_controllen = sizeof(ControlSpace)};
}

std::expected<std::span<const Arrival>, int> ReceiveBatch::read(const UdpSocket& socket, TimePoint now) {
  const int result =
      recvmmsg(socket.descriptor().number(), messages_.data(), static_cast<unsigned>(capacity()), 0, nullptr);
  if (result < 0 && errno != EAGAIN && errno != EINTR) return std::unexpected(errno);
  const auto count = static_cast<std::size_t>(std::max(result, 0));
  const Duration wall_time = std::chrono::system_clock::now().time_since_epoch();
  for (std::size_t i = 0; i < count; ++i) {
    msghdr& message = messages_[i].msg_hdr;
    Arrival& arrival = arrivals_[i];
    const std::size_t size = (message.msg_flags & MSG_TRUNC) != 0 ? 0 : messages_[i].msg_len;
    arrival.bytes = Bytes(space_).subspan(i * limits::received_packet_bytes, size);
    arrival.path.local = socket.local();
    arrival.time = now;
    read_controls(message, wall_time, arrival);
    prepare(i);
  }
  return std::span<const Arrival>(arrivals_).first(count);
}

SendBatch::SendBatch(const UdpSocket& socket, std::size_t capacity)
    : socket_(socket), messages_(capacity), space_(capacity * limits::sent_packet_bytes) {
  runs_.reserve(capacity);
}

std::span<std::uint8_t> SendBatch::space() {
  if (runs_.size() == messages_.size() || used_ + limits::sent_packet_bytes > space_.size()) send();
  return std::span(space_).subspan(used_, limits::sent_packet_bytes);
}

void SendBatch::add(const Path& path, std::size_t size) {
  Run* last = runs_.empty() ? nullptr : &runs_.back();
  if (segmenting_ && last != nullptr && last->part.iov_len % limits::sent_packet_bytes == 0 &&
      last->part.iov_len < max_run_bytes && last->path == path) {
    last->part.iov_len += size;
  } else {
    runs_.push_back({.path = path, .part = {&space_[used_], size}});
  }
  used_ += size;
}

void SendBatch::add_copy(const Path& path, Bytes packet) {
  std::ranges::copy(packet, space().begin());
  add(path, packet.size());
}

msghdr SendBatch::describe(Run& run) const {
  msghdr message{.msg_iov = &run.part, .msg_iovlen = 1, .msg_control = &run.control};
  if (!socket_.connected()) {
    message.msg_name = &run.path.remote;
    message.msg_namelen = run.path.remote.size();
  }
  if (socket_.wildcard() && run.path.local.is_v6()) {
    append_control(message, IPPROTO_IPV6, IPV6_PKTINFO, in6_pktinfo{.ipi6_addr = run.path.local.v6.sin6_addr});
  } else if (socket_.wildcard()) {
    append_control(message, IPPROTO_IP, IP_PKTINFO, in_pktinfo{.ipi_spec_dst = run.path.local.v4.sin_addr});
  }
  if (run.part.iov_len > limits::sent_packet_bytes) {
    append_control(message, SOL_UDP, UDP_SEGMENT, std::uint16_t{limits::sent_packet_bytes});
  }
  return message;
}

void SendBatch::send() {
  for (std::size_t i = 0; i < runs_.size(); ++i) messages_[i].msg_hdr = describe(runs_[i]);
  for (std::size_t at = 0; at < runs_.size();) {
    const int sent =
        sendmmsg(socket_.descriptor().number(), &messages_[at], static_cast<unsigned>(runs_.size() - at), 0);
    if (sent > 0) {
      at += static_cast<std::size_t>(sent);
      continue;
    }
    if (errno == EAGAIN) break;
    error_ = errno;
    // That is how a device or a path that can't take segments says so.
    if ((error_ == EIO || error_ == EINVAL) && runs_[at].part.iov_len > limits::sent_packet_bytes) segmenting_ = false;
    ++at;
  }
  bytes_sent_ += std::exchange(used_, 0);
  runs_.clear();
}

}  // namespace tickline::io::quic
