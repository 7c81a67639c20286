#pragma once

#include <functional>

#include "meeting/server_link.hpp"

namespace tickline::rollback {

/// A whole `Meeting` but for its socket, cryptography and clock, and the transport that it gives to a session. That
/// one's addresses name places, so they stay the same whichever way the packets go.
class MeetingClient final : public Transport {
 public:
  struct World {
    /// Its addresses are those of meeting/ip.hpp.
    std::shared_ptr<Transport> socket;
    std::shared_ptr<PeerCrypto> crypto;
    /// A session doesn't tell its transport the time.
    std::function<TimePoint()> clock;
    Address server{};
    /// This machine's address on its own network, if known.
    Address local{};
  };

  /// Checks what the user gave. `text` is a code or a ticket.
  static Result<meeting::Entry> make_entry(const MeetingConfig& config, meeting::Wish wish, int machines,
                                           std::string_view text);
  MeetingClient(const MeetingConfig& config, meeting::Entry entry, World world);
  MeetingClient(const MeetingClient&) = delete;
  MeetingClient& operator=(const MeetingClient&) = delete;
  ~MeetingClient() override;

  static std::string address_text(std::size_t place) { return "place " + std::to_string(place); }
  Result<Address> resolve(std::string_view text) override;
  Result<> send(const Address& to, Bytes packet) override;
  Result<std::optional<Packet>> receive() override;

  /// For when no session calls `receive`. Fails only as the socket does.
  Result<> poll(TimePoint now);

  const std::string& server_name() const { return server_name_; }
  const meeting::ServerLink& link() const { return link_; }
  const meeting::PeerPath& path_to(std::size_t place) const { return paths_[place]; }

 private:
  /// Reads until there is a packet for the session. If there is none, does what is due.
  Result<std::optional<Packet>> pump(TimePoint now);
  std::optional<Packet> handle(const Packet& packet);
  Address address_of(std::size_t place) const;

  std::string server_name_;
  std::function<TimePoint()> clock_;
  meeting::Wire wire_;
  meeting::ServerLink link_;
  meeting::ServerLink::Paths paths_;
  TimePoint now_;
  TimePoint session_reads_until_;
};

}  // namespace tickline::rollback
