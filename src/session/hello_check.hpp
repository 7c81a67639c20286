#pragma once

#include "base/time.hpp"
#include "session/channel.hpp"
#include "session/event_queue.hpp"

namespace tickline::rollback {

/// Decides whether a hello may be acted on, and tells the game why not, at most every five seconds.
class HelloCheck {
 public:
  /// `crypto` outlives it.
  HelloCheck(const PeerCrypto& crypto, const PeerCrypto::Key& secret, std::uint8_t to, std::uint64_t settings)
      : crypto_(&crypto), secret_(secret), to_(to), settings_(settings) {}

  const PeerCrypto::Key& secret() const { return secret_; }

  bool passes(const Hello& hello, Bytes packet, EventQueue& events, TimePoint now) {
    const char* fault = fault_of(hello, packet);
    if (fault == nullptr) return true;
    if (now >= next_report_at_) {
      next_report_at_ = now + 5s;
      events.add({.kind = EventKind::refused, .detail = fault});
    }
    return false;
  }

 private:
  const char* fault_of(const Hello& hello, Bytes packet) const {
    if (!crypto_->verify(secret_, packet)) return "a caller has another secret, or its packet was damaged";
    if (hello.version != Hello::current_version)
      return "a caller speaks another version of the protocol; update the older side";
    if (hello.settings != settings_) {
      return "a caller has another game, input size, frame rate, list of players, sparse_saving, detect_desync or "
             "allow_rejoin";
    }
    if (hello.to != to_ || hello.from == to_)
      return "a caller has the players in another order, or another address for one";
    return nullptr;
  }

  const PeerCrypto* crypto_;
  PeerCrypto::Key secret_;
  std::uint8_t to_;
  std::uint64_t settings_;
  TimePoint next_report_at_;
};

}  // namespace tickline::rollback
