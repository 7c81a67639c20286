#pragma once

#include "meeting/peer_path.hpp"

namespace tickline::rollback::meeting {

/// A member's side of the talk with the server: it enters, stays in touch, and enters again when it has lost touch.
class ServerLink {
 public:
  using Paths = std::array<PeerPath, place_count>;

  ServerLink(Wire& wire, const Address& server, const Entry& entry);

  /// For a packet from the server. If that was forwarded, gives the sender's place and then its packet.
  std::optional<Bytes> handle(const Prefix& prefix, Bytes packet, Paths& paths, TimePoint now);
  void update(TimePoint now);
  void forward(std::size_t place, Bytes packet);
  void leave();

  const Address& address() const { return server_; }
  const Entry& entry() const { return entry_; }
  /// All zeros until the server has answered.
  const Roster& roster() const { return roster_; }
  bool admitted() const { return id_ != 0; }
  bool ready() const { return ready_; }
  MeetingFailure failure() const { return failure_; }

 private:
  void handle_cookie(BitReader& in);
  void handle_roster(MemberId id, BitReader& in, Paths& paths, TimePoint now);
  void knock();
  void send_status();
  void send_sealed();

  Wire& wire_;
  Address server_;
  Entry entry_;
  PeerCrypto::KeyPair key_pair_;
  Key server_key_{};
  std::optional<PeerCrypto::LinkKeys> keys_;
  MemberId id_ = 0;
  Roster roster_;
  bool ready_ = false;
  MeetingFailure failure_ = MeetingFailure::none;
  std::uint64_t newest_counter_ = 0;
  /// Tries are counted, and not time, so that a program that was paused doesn't blame the server.
  int unanswered_ = 0;
  bool knocking_ = false;
  TimePoint asked_at_;
  TimePoint ask_at_;
};

}  // namespace tickline::rollback::meeting
