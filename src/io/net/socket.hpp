#pragma once

#include <sys/epoll.h>
#include <sys/socket.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/bytes.hpp"
#include "base/time.hpp"

namespace tickline::io {

/// The text for an `errno` value.
std::string system_message(int error);

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// A level-triggered epoll set. What stays ready goes to the back of the line, so that nothing is starved.
class Poller {
 public:
  Poller();

  /// Invalid if the system had no descriptor to give.
  const Descriptor& descriptor() const { return set_; }

  bool control(int operation, const Descriptor& member, std::uint32_t events, void* tag);

  /// As many ready members as fit in `space`. Never blocks.
  std::span<epoll_event> ready(std::span<epoll_event> space);

  /// Sleeps until a member is ready or the deadline passes. False if a signal cut it short.
  bool wait_until(TimePoint deadline);

 private:
  Descriptor set_;
};

/// A non-blocking TCP connection, and the bytes that wait to be sent on it.
class Socket {
 public:
  Socket() = default;
  explicit Socket(Descriptor descriptor);
  /// Moving a socket takes it out of its poller, whose tag named the old owner.
  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&& other) noexcept;
  ~Socket();

  const Descriptor& descriptor() const { return descriptor_; }

  /// The poller, which must outlive this, reports `tag` when the socket can be read, or can take what `flush` left.
  bool watch(Poller& poller, void* tag);

  void unwatch();
  bool watched() const { return poller_ != nullptr; }

  /// Has the poller report room to write in place of data to read, or go back to the usual.
  void await_writable(bool only_writable);

  /// What has arrived, which may be no bytes at all; nothing once the connection has ended.
  std::optional<Bytes> read(std::span<std::uint8_t> space);

  /// Has the kernel note when bytes arrive.
  void stamp_arrivals();
  /// As `read`. `age` becomes how long ago the last of the bytes arrived, if that is known.
  std::optional<Bytes> read(std::span<std::uint8_t> space, Duration& age);

  /// Append to this, then `flush`.
  Buffer& output() { return output_; }

  /// One send call. On a broken connection the output is dropped, and `read` reports the end after the peer's last
  /// bytes.
  void flush();

  std::size_t unsent_bytes() const { return output_.size() - sent_; }
  /// The part of `unsent_bytes` that a flush has already tried.
  std::size_t refused_bytes() const { return refused_; }

 private:
  void update_interest();

  Descriptor descriptor_;
  std::uint32_t interest_ = EPOLLIN;
  Buffer output_;
  std::size_t sent_ = 0;
  std::size_t refused_ = 0;
  bool only_writable_ = false;
  Poller* poller_ = nullptr;
  void* tag_ = nullptr;
};

}  // namespace tickline::io
