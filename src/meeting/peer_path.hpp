#pragma once

#include "base/time.hpp"
#include "meeting/packets.hpp"

namespace tickline::rollback::meeting {

/// What all of a member's paths share.
struct Wire {
  /// Keeps the first lasting error.
  void send(const Address& to, Bytes packet) {
    if (auto sent = socket->send(to, packet); !sent && health) health = std::move(sent);
  }

  std::shared_ptr<Transport> socket;
  Codec codec;
  /// Known to this machine only.
  Key challenge_key{};
  std::size_t place = 0;
  TimePoint started_at;
  Result<> health;
};

/// Looks for a direct way to one other member, and watches over it. The pings that do so also open the NATs on the way
/// and keep them open.
class PeerPath {
 public:
  void introduce(const Introduction& introduction, TimePoint now);
  /// `in` is past the sender's place.
  void handle_probe(Wire& wire, Kind kind, const Address& from, Bytes packet, BitReader& in, TimePoint now);
  void update(Wire& wire, TimePoint now);

  const Introduction& peer() const { return peer_; }
  /// Where it has lately answered a challenge.
  const std::optional<Address>& direct() const { return direct_; }
  /// When the peer last showed that it sends from there. An address can pass from one member to another.
  std::optional<TimePoint> seen_at(const Address& address) const;

 private:
  Duration ping_interval(TimePoint now) const;
  void ping(Wire& wire, const Address& to, TimePoint now) const;
  void send_probe(Wire& wire, Kind kind, const Address& to, std::uint64_t stamp, const Tag& challenge) const;

  Introduction peer_;
  std::optional<Address> direct_;
  /// A symmetric NAT gives the peer another address toward us than the one that the server saw.
  std::optional<Address> pinged_from_;
  bool owes_ping_ = false;
  std::uint64_t newest_ping_ = 0;
  std::uint64_t newest_pong_ = 0;
  TimePoint searching_since_;
  TimePoint answered_at_;
  TimePoint pinged_at_;
  TimePoint ping_came_at_;
};

}  // namespace tickline::rollback::meeting
