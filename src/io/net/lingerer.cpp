#include "io/net/lingerer.hpp"

#include <cerrno>

namespace tickline::io {

Lingerer::~Lingerer() {
  for (Entry& entry : entries_) advance(entry);
}

void Lingerer::add(Socket socket) {
  socket.finish();
  Entry entry{.socket = std::move(socket)};
  if (!advance(entry) && (!limited_ || entries_.size() < limits::lingering_sockets)) {
    entries_.push_back(std::move(entry));
  }
}

void Lingerer::poll(TimePoint now) {
  for (std::size_t i = entries_.size(); i-- > 0;) {
    Entry& entry = entries_[i];
    if (!entry.deadline) entry.deadline = now + limits::linger;
    if (!advance(entry) && (!limited_ || now < *entry.deadline)) continue;
    if (&entry != &entries_.back()) entry = std::move(entries_.back());
    entries_.pop_back();
  }
}

bool Lingerer::advance(Entry& entry) {
  const int descriptor = entry.socket.descriptor().number();
  entry.socket.flush();
  if (entry.socket.unsent_bytes() == 0 && !std::exchange(entry.half_closed, true)) shutdown(descriptor, SHUT_WR);
  // MSG_TRUNC discards without copying.
  const ssize_t size = recv(descriptor, nullptr, limits::discard_bytes, MSG_TRUNC);
  return size == 0 ? entry.half_closed : size < 0 && errno != EAGAIN && errno != EINTR;
}

}  // namespace tickline::io
