#pragma once

#include <deque>
#include <set>
#include <tickline/random.hpp>

#include "meeting/client.hpp"
#include "meeting/server.hpp"

namespace tickline::rollback::testing {

enum class NatKind : std::uint8_t {
  /// One outer port for a socket, open to anybody.
  full_cone,
  /// One outer port for a socket, open to those that it has sent to.
  port_restricted,
  /// An outer port for each destination.
  symmetric,
};

/// A home's router. It doesn't turn packets around for its own outer address.
struct Nat {
  struct Mapping {
    Address inner{};
    Address outer{};
    std::set<Address> contacted;
    TimePoint used_at;
  };

  Address map_outward(const Address& from, const Address& to, TimePoint now);
  std::optional<Address> map_inward(const Address& from, const Address& to, TimePoint now);

  NatKind kind = NatKind::port_restricted;
  Address outer{};
  /// Each lasts for 20 seconds after it last sent.
  std::vector<Mapping> mappings;
  std::uint16_t last_port = 40000;
};

struct Datagram {
  Address from{};
  Address to{};
  Buffer bytes;
};

/// One program in a meeting.
struct Guest {
  std::shared_ptr<MeetingClient> client;
  Meeting meeting;
  /// A program that is not running neither polls nor says goodbye.
  bool running = true;
  /// The sender of each packet that came for its session.
  std::vector<Address> senders;
  /// Called on each step, in place of reading into `senders`.
  std::function<void()> play;

  /// Of the error that `poll` gives.
  std::string error(TimePoint now) { return meeting.poll(now).error().message; }
};

Address ipv4(std::array<std::uint8_t, 4> bytes, std::uint16_t port);

/// A meeting server and homes around it, in virtual time. A packet takes 20 to 30 ms.
class Internet {
 public:
  explicit Internet(std::uint64_t seed = 1, meeting::ServerOptions options = {});
  Internet(const Internet&) = delete;
  Internet& operator=(const Internet&) = delete;
  ~Internet();

  Nat& add_home(NatKind kind = NatKind::port_restricted);
  /// These start a program on a new machine, and run until the server has answered or it has given up.
  Guest& host(Nat& home, int machines, const MeetingConfig& config = usual());
  Guest& enter(Nat& home, meeting::Wish wish, std::string_view text, const MeetingConfig& config = usual());
  static MeetingConfig usual() { return {.server = "server:7777", .game = "duel"}; }
  /// Ends the program in good order.
  void quit(const Guest& guest);
  void restart_server(meeting::ServerOptions options = {});

  void run_for(Duration time, Duration step = 5ms);
  /// With any source address.
  void inject(Datagram datagram);

  const Address server_address = ipv4({192, 0, 2, 1}, 7777);
  TimePoint now{1h};
  int loss_percent = 0;
  /// True drops a packet between homes or to or from the server.
  std::function<bool(const Datagram&)> filter;
  /// All that was sent outside the homes, as a listener sees it.
  std::vector<Datagram> overheard;
  /// What the next machine says that its local address is, in place of the truth.
  std::optional<Address> claimed_local;
  /// Of the last program. Take one off, and the next has the same address.
  std::uint16_t last_port = 1000;
  std::unique_ptr<meeting::Server> server;

 private:
  class Socket;

  Guest& start(Nat& home, const MeetingConfig& config, const meeting::Entry& entry);
  void send_from_home(Nat& home, Datagram datagram);
  void deliver(const Datagram& datagram);

  Random random_;
  std::deque<Nat> homes_;
  std::map<std::pair<const Nat*, Address>, std::deque<Datagram>> inboxes_;
  std::multimap<TimePoint, Datagram> in_flight_;
  std::vector<std::unique_ptr<Guest>> guests_;
};

}  // namespace tickline::rollback::testing
