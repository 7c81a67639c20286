#include "io/net/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "io/net/limits.hpp"

namespace tickline::io {
namespace {

bool should_retry(int error) { return error == EAGAIN || error == EINTR || error == ENOBUFS || error == ENOMEM; }

}  // namespace

std::string system_message(int error) { return std::generic_category().message(error); }

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  Descriptor taken(std::move(other));
  std::swap(number_, taken.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Poller::Poller() : set_(epoll_create1(EPOLL_CLOEXEC)) {}

bool Poller::control(int operation, const Descriptor& member, std::uint32_t events, void* tag) {
  epoll_event event{.events = events, .data = {.ptr = tag}};
  return epoll_ctl(set_.number(), operation, member.number(), &event) == 0;
}

std::span<epoll_event> Poller::ready(std::span<epoll_event> space) {
  const int count = epoll_wait(set_.number(), space.data(), static_cast<int>(space.size()), 0);
  return space.first(static_cast<std::size_t>(std::max(count, 0)));
}

bool Poller::wait_until(TimePoint deadline, const Descriptor* also) {
  // Not epoll_wait, which counts in whole milliseconds.
  std::array<pollfd, 2> sources{{{set_.number(), POLLIN, 0}, {also != nullptr ? also->number() : -1, POLLIN, 0}}};
  for (TimePoint now = std::chrono::steady_clock::now(); now < deadline; now = std::chrono::steady_clock::now()) {
    // The kernel may oversleep by a thousandth of the time, so a long sleep stops short and takes a second step.
    Duration left = deadline - now;
    if (left > 50ms) left -= left / 100;
    const timespec timeout{.tv_sec = left / 1s, .tv_nsec = (left % 1s).count()};
    if (const int result = ppoll(sources.data(), sources.size(), &timeout, nullptr); result != 0) return result > 0;
  }
  return true;
}

Socket::Socket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  const int on = 1;
  setsockopt(descriptor_.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(descriptor_.number(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &limits::kernel_unsent_bytes, sizeof(int));
}

Socket::Socket(Socket&& other) noexcept { *this = std::move(other); }

Socket& Socket::operator=(Socket&& other) noexcept {
  unwatch();
  other.unwatch();
  descriptor_ = std::move(other.descriptor_);
  cipher_ = std::move(other.cipher_);
  bytes_read_ = other.bytes_read_;
  finishing_ = other.finishing_;
  output_ = std::exchange(other.output_, {});
  sent_ = std::exchange(other.sent_, 0);
  refused_ = std::exchange(other.refused_, 0);
  only_writable_ = false;
  return *this;
}

Socket::~Socket() { unwatch(); }

bool Socket::watch(Poller& poller, void* tag) {
  interest_ = EPOLLIN;
  if (!poller.control(EPOLL_CTL_ADD, descriptor_, interest_, tag)) return false;
  poller_ = &poller;
  tag_ = tag;
  update_interest();
  return true;
}

// Closing alone would leave it in the set while a forked child still has the descriptor.
void Socket::unwatch() {
  if (poller_ != nullptr) std::exchange(poller_, nullptr)->control(EPOLL_CTL_DEL, descriptor_, 0, nullptr);
}

void Socket::await_writable(bool only_writable) {
  only_writable_ = only_writable;
  update_interest();
}

void Socket::update_interest() {
  std::uint32_t wanted = only_writable_ ? EPOLLOUT : EPOLLIN;
  if (refused_ > 0) wanted |= EPOLLOUT;
  if (wanted != interest_ && poller_ != nullptr && poller_->control(EPOLL_CTL_MOD, descriptor_, wanted, tag_)) {
    interest_ = wanted;
  }
}

std::optional<std::uint8_t> Socket::peek() const {
  std::uint8_t byte = 0;
  if (recv(descriptor_.number(), &byte, 1, MSG_PEEK) != 1) return std::nullopt;
  return byte;
}

std::span<std::uint8_t> Socket::wire_space(std::span<std::uint8_t> space, std::size_t most) const {
  return space.subspan(cipher_ ? limits::cipher_record_bytes : 0, most);
}

std::optional<Bytes> Socket::take(std::span<std::uint8_t> space, std::span<std::uint8_t> wire, ssize_t size) {
  if (size < 0 && should_retry(errno)) return Bytes{};
  if (size <= 0) return std::nullopt;
  const Bytes received = wire.first(static_cast<std::size_t>(size));
  bytes_read_ += received.size();
  if (!cipher_) return received;

  const bool in_handshake = !cipher_->established;
  const std::size_t opened = cipher_->open(received, space);
  if (in_handshake || !cipher_->wire.empty()) flush();
  if (cipher_->ended && opened == 0) return std::nullopt;
  // So that the next read reports the end, whatever the peer does.
  if (cipher_->ended) shutdown(descriptor_.number(), SHUT_RD);
  return space.first(opened);
}

std::optional<Bytes> Socket::read(std::span<std::uint8_t> space, std::size_t most) {
  const auto wire = wire_space(space, most);
  return take(space, wire, recv(descriptor_.number(), wire.data(), wire.size(), 0));
}

void Socket::stamp_arrivals() {
  const int on = 1;
  setsockopt(descriptor_.number(), SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
}

std::optional<Bytes> Socket::read(std::span<std::uint8_t> space, std::size_t most, Duration& age) {
  const auto wire = wire_space(space, most);
  iovec part{wire.data(), wire.size()};
  alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(timespec))> control{};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const auto bytes = take(space, wire, recvmsg(descriptor_.number(), &message, 0));
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_TIMESTAMPNS) {
    timespec stamp{};
    std::memcpy(&stamp, CMSG_DATA(header), sizeof stamp);
    age = std::chrono::system_clock::now().time_since_epoch() - std::chrono::seconds(stamp.tv_sec) -
          Duration(stamp.tv_nsec);
  }
  return bytes;
}

std::size_t Socket::send_some(Bytes bytes) {
  const ssize_t size =
      send(descriptor_.number(), bytes.data(), std::min(bytes.size(), limits::write_bytes), MSG_NOSIGNAL);
  if (size >= 0) return static_cast<std::size_t>(size);
  return should_retry(errno) ? 0 : bytes.size();
}

void Socket::send_sealed() {
  Buffer& wire = cipher_->wire;
  for (std::size_t round = 0; round < limits::write_bytes / limits::seal_bytes; ++round) {
    if (cipher_->established && wire.size() < limits::seal_bytes) {
      const std::size_t size = std::min(output_.size() - sent_, limits::seal_bytes);
      cipher_->seal(Bytes(output_).subspan(sent_, size));
      sent_ += size;
      if (finishing_ && sent_ == output_.size()) cipher_->finish();
    }
    if (wire.empty()) break;
    wire.erase(wire.begin(), wire.begin() + static_cast<std::ptrdiff_t>(send_some(wire)));
    if (!wire.empty() || sent_ == output_.size()) break;
  }
  if (wire.empty() && wire.capacity() > limits::kept_buffer_bytes) wire = Buffer();
  // Output that waits for the handshake has no use for room to write.
  refused_ = cipher_->established ? unsent_bytes() : wire.size();
}

void Socket::finish() {
  finishing_ = true;
  if (!cipher_) return;
  if (!cipher_->established) sent_ = output_.size();
  send_sealed();
}

void Socket::flush() {
  if (unsent_bytes() == 0) return;
  if (cipher_) {
    send_sealed();
  } else {
    sent_ += send_some(Bytes(output_).subspan(sent_));
    refused_ = unsent_bytes();
  }
  // Waiting until half has gone keeps the copying linear.
  if (sent_ >= output_.size() - sent_) {
    output_.erase(output_.begin(), output_.begin() + static_cast<std::ptrdiff_t>(std::exchange(sent_, 0)));
    if (output_.empty() && output_.capacity() > limits::kept_buffer_bytes) output_ = Buffer();
  }
  update_interest();
}

}  // namespace tickline::io
