#pragma once

#include <functional>

#include "meeting/directory.hpp"

namespace tickline::rollback::meeting {

struct ServerOptions {
  /// If not, it only tells callers so.
  bool enabled = true;
  bool limit_loopback = false;
};

/// Introduces machines to each other and forwards their packets. It sends only in answer to a packet.
class Server {
 public:
  using Send = std::function<void(const Route& to, Bytes packet)>;

  Server(ServerOptions options, std::shared_ptr<PeerCrypto> crypto, Send send, TimePoint now);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  void handle(const Route& from, Bytes packet, TimePoint now);
  /// Call it about once a second, or more often.
  void maintain(TimePoint now);

  /// It has forwarded a packet lately, so more are likely to come that must not wait.
  bool forwarding(TimePoint now) const { return now < forwarding_until_; }
  std::size_t meeting_count() const { return directory_.size(); }

 private:
  void handle_knock(const Route& from, std::uint8_t version, BitReader& in, TimePoint now);
  void handle_enter(const Route& from, Bytes packet, BitReader& in, TimePoint now);
  void handle_member(const Route& from, Kind kind, Bytes packet, BitReader& in, TimePoint now);
  void welcome_back(Member& member, const Route& from, const Entry& entry, TimePoint now);
  void forward(Member& sender, Bytes body, TimePoint now);
  /// Tells a member of its place, and those who know it of the change.
  void announce(const Member& member, TimePoint now);
  void send_roster(const Member& member);
  Introduction introduce(const Member& to, std::size_t place) const;
  Tag cookie_for(const Address& address, TimePoint time) const;

  bool enabled_;
  Send send_;
  Codec codec_;
  PeerCrypto::KeyPair key_pair_;
  Key cookie_key_;
  Directory directory_;
  TokenBucket knocks_;
  TokenBucket entries_;
  TokenBucket forwarded_;
  TimePoint sweep_at_;
  TimePoint forwarding_until_;
};

}  // namespace tickline::rollback::meeting
