#pragma once

#include <sys/epoll.h>
#include <sys/socket.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/bytes.hpp"
#include "base/time.hpp"
#include "io/net/cipher.hpp"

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

  /// Sleeps until a member is ready, `also` can be read, or the deadline passes. False if a signal cut it short.
  bool wait_until(TimePoint deadline, const Descriptor* also = nullptr);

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

  /// From here on, everything goes through the cipher. Output waits until that is established.
  void encrypt(std::unique_ptr<Cipher> cipher) { cipher_ = std::move(cipher); }
  bool encrypted() const { return cipher_ != nullptr; }
  /// The next byte on the wire, if it has arrived. It stays unread.
  std::optional<std::uint8_t> peek() const;

  /// What has arrived, which may be no bytes at all; nothing once the connection has ended. It takes up to `most` bytes
  /// off the wire, and `space` holds `limits::cipher_record_bytes` more than that.
  std::optional<Bytes> read(std::span<std::uint8_t> space, std::size_t most);

  /// Has the kernel note when bytes arrive.
  void stamp_arrivals();
  /// As `read`. `age` becomes how long ago the last of the bytes arrived, if that is known.
  std::optional<Bytes> read(std::span<std::uint8_t> space, std::size_t most, Duration& age);
  /// Off the wire.
  std::uint64_t bytes_read() const { return bytes_read_; }

  /// Append to this, then `flush`.
  Buffer& output() { return output_; }

  /// One send call, or a few with a cipher. On a broken connection the output is dropped, and `read` reports the end
  /// after the peer's last bytes.
  void flush();

  /// No more output will come, so a cipher's farewell may follow it.
  void finish();

  std::size_t unsent_bytes() const { return output_.size() - sent_ + (cipher_ ? cipher_->wire.size() : 0); }
  /// The part of `unsent_bytes` that a flush has already tried.
  std::size_t refused_bytes() const { return refused_; }

 private:
  std::span<std::uint8_t> wire_space(std::span<std::uint8_t> space, std::size_t most) const;
  std::optional<Bytes> take(std::span<std::uint8_t> space, std::span<std::uint8_t> wire, ssize_t size);
  /// Returns how many are gone, which on a broken connection is all.
  std::size_t send_some(Bytes bytes);
  void send_sealed();
  void update_interest();

  Descriptor descriptor_;
  std::uint32_t interest_ = EPOLLIN;
  std::unique_ptr<Cipher> cipher_;
  std::uint64_t bytes_read_ = 0;
  Buffer output_;
  std::size_t sent_ = 0;
  std::size_t refused_ = 0;
  bool only_writable_ = false;
  bool finishing_ = false;
  Poller* poller_ = nullptr;
  void* tag_ = nullptr;
};

}  // namespace tickline::io
