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

std::optional<Bytes> bytes_received(Bytes space, ssize_t size) {
  if (size > 0) return space.first(static_cast<std::size_t>(size));
  if (size < 0 && should_retry(errno)) return Bytes{};
  return std::nullopt;
}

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

bool Poller::wait_until(TimePoint deadline) {
  // Not epoll_wait, which counts in whole milliseconds.
  pollfd set{.fd = set_.number(), .events = POLLIN, .revents = 0};
  for (TimePoint now = std::chrono::steady_clock::now(); now < deadline; now = std::chrono::steady_clock::now()) {
    // The kernel may oversleep by a thousandth of the time, so a long sleep stops short and takes a second step.
    Duration left = deadline - now;
    if (left > 50ms) left -= left / 100;
    const timespec timeout{.tv_sec = left / 1s, .tv_nsec = (left % 1s).count()};
    if (const int result = ppoll(&set, 1, &timeout, nullptr); result != 0) return result > 0;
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

std::optional<Bytes> Socket::read(std::span<std::uint8_t> space) {
  return bytes_received(space, recv(descriptor_.number(), space.data(), space.size(), 0));
}

void Socket::stamp_arrivals() {
  const int on = 1;
  setsockopt(descriptor_.number(), SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
}

std::optional<Bytes> Socket::read(std::span<std::uint8_t> space, Duration& age) {
  iovec part{space.data(), space.size()};
  alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(timespec))> control{};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const auto bytes = bytes_received(space, recvmsg(descriptor_.number(), &message, 0));
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_TIMESTAMPNS) {
    timespec stamp{};
    std::memcpy(&stamp, CMSG_DATA(header), sizeof stamp);
    age = std::chrono::system_clock::now().time_since_epoch() - std::chrono::seconds(stamp.tv_sec) -
          Duration(stamp.tv_nsec);
  }
  return bytes;
}

void Socket::flush() {
  if (unsent_bytes() == 0) return;
  const ssize_t size =
      send(descriptor_.number(), &output_[sent_], std::min(unsent_bytes(), limits::write_bytes), MSG_NOSIGNAL);
  if (size >= 0) {
    sent_ += static_cast<std::size_t>(size);
  } else if (!should_retry(errno)) {
    sent_ = output_.size();
  }
  refused_ = unsent_bytes();
  // Waiting until half has gone keeps the copying linear.
  if (sent_ >= refused_) {
    output_.erase(output_.begin(), output_.begin() + static_cast<std::ptrdiff_t>(std::exchange(sent_, 0)));
    if (output_.empty() && output_.capacity() > limits::kept_buffer_bytes) output_ = Buffer();
  }
  update_interest();
}

}  // namespace tickline::io
