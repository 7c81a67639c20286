#include "p2p/internet.hpp"

#include "meeting/ip.hpp"
#include "p2p/sodium_peer_crypto.hpp"

namespace tickline::rollback::testing {

Address ipv4(std::array<std::uint8_t, 4> bytes, std::uint16_t port) {
  Address address{};
  std::ranges::copy(bytes, std::ranges::copy(ipv4_prefix, address.begin()).out);
  return with_port(address, port);
}

Address Nat::map_outward(const Address& from, const Address& to, TimePoint now) {
  std::erase_if(mappings, [now](const Mapping& mapping) { return now - mapping.used_at >= 20s; });
  auto found = std::ranges::find_if(mappings, [&](const Mapping& mapping) {
    return mapping.inner == from && (kind != NatKind::symmetric || mapping.contacted.contains(to));
  });
  if (found == mappings.end()) {
    ++last_port;
    found = mappings.insert(found, {.inner = from, .outer = with_port(outer, last_port)});
  }
  found->contacted.insert(to);
  found->used_at = now;
  return found->outer;
}

std::optional<Address> Nat::map_inward(const Address& from, const Address& to, TimePoint now) {
  const auto found = std::ranges::find(mappings, to, &Mapping::outer);
  if (found == mappings.end() || now - found->used_at >= 20s) return std::nullopt;
  if (kind != NatKind::full_cone && !found->contacted.contains(from)) return std::nullopt;
  return found->inner;
}

class Internet::Socket final : public Transport {
 public:
  Socket(Internet& internet, Nat& home, const Address& address)
      : internet_(internet), home_(home), address_(address), inbox_(internet.inboxes_[{&home, address}]) {}

  Result<Address> resolve(std::string_view /*text*/) override { return internet_.server_address; }
  Result<> send(const Address& to, Bytes packet) override {
    internet_.send_from_home(home_, {address_, to, {packet.begin(), packet.end()}});
    return {};
  }
  Result<std::optional<Packet>> receive() override {
    if (inbox_.empty()) return std::nullopt;
    held_ = std::move(inbox_.front());
    inbox_.pop_front();
    return Packet{held_.from, held_.bytes};
  }

 private:
  Internet& internet_;
  Nat& home_;
  Address address_;
  std::deque<Datagram>& inbox_;
  Datagram held_;
};

Internet::Internet(std::uint64_t seed, meeting::ServerOptions options) : random_(seed) { restart_server(options); }

Internet::~Internet() { filter = nullptr; }

void Internet::restart_server(meeting::ServerOptions options) {
  const auto send = [this](const meeting::Route& to, Bytes packet) {
    inject({to.local, to.remote, {packet.begin(), packet.end()}});
  };
  server = std::make_unique<meeting::Server>(options, make_sodium_peer_crypto(), send, now);
}

Nat& Internet::add_home(NatKind kind) {
  const std::size_t number = homes_.size() + 1;
  return homes_.emplace_back(
      Nat{kind, ipv4({198, 18, static_cast<std::uint8_t>(number >> 8), static_cast<std::uint8_t>(number)}, 0)});
}

Guest& Internet::host(Nat& home, int machines, const MeetingConfig& config) {
  return start(home, config, MeetingClient::make_entry(config, meeting::Wish::host, machines, {}).value());
}

Guest& Internet::enter(Nat& home, meeting::Wish wish, std::string_view text, const MeetingConfig& config) {
  return start(home, config, MeetingClient::make_entry(config, wish, 0, text).value());
}

Guest& Internet::start(Nat& home, const MeetingConfig& config, const meeting::Entry& entry) {
  ++last_port;
  const Address local = ipv4({192, 168, 0, 2}, last_port);
  auto client =
      std::make_shared<MeetingClient>(config, entry,
                                      MeetingClient::World{.socket = std::make_shared<Socket>(*this, home, local),
                                                           .crypto = make_sodium_peer_crypto(),
                                                           .clock = [this] { return now; },
                                                           .server = server_address,
                                                           .local = claimed_local.value_or(local)});
  Guest& guest = *guests_.emplace_back(std::make_unique<Guest>(Guest{client, Meeting(client)}));
  while (guest.meeting.code().empty() && guest.meeting.failure() == MeetingFailure::none) run_for(5ms);
  return guest;
}

void Internet::quit(const Guest& guest) {
  std::erase_if(guests_, [&](const auto& each) { return each.get() == &guest; });
}

void Internet::send_from_home(Nat& home, Datagram datagram) {
  if (is_private(datagram.to)) {
    if (const auto inbox = inboxes_.find({&home, datagram.to}); inbox != inboxes_.end())
      inbox->second.push_back(std::move(datagram));
    return;
  }
  datagram.from = home.map_outward(datagram.from, datagram.to, now);
  if (site_of(datagram.to) != home.outer) inject(std::move(datagram));
}

void Internet::inject(Datagram datagram) {
  overheard.push_back(datagram);
  if (random_.integer(0, 99) < loss_percent || (filter && filter(datagram))) return;
  in_flight_.emplace(now + random_.integer(20, 30) * 1ms, std::move(datagram));
}

void Internet::deliver(const Datagram& datagram) {
  if (datagram.to == server_address) server->handle({datagram.from, datagram.to}, datagram.bytes, now);
  const auto home = std::ranges::find(homes_, site_of(datagram.to), &Nat::outer);
  if (home == homes_.end()) return;
  if (const auto inner = home->map_inward(datagram.from, datagram.to, now))
    inboxes_[{&*home, *inner}].push_back(datagram);
}

void Internet::run_for(Duration time, Duration step) {
  for (const TimePoint end = now + time; now < end;) {
    now += step;
    while (!in_flight_.empty() && in_flight_.begin()->first <= now)
      deliver(in_flight_.extract(in_flight_.begin()).mapped());
    server->maintain(now);
    for (const auto& guest : guests_) {
      if (!guest->running) continue;
      if (guest->play) {
        guest->play();
        continue;
      }
      while (const auto packet = guest->client->receive().value()) guest->senders.push_back(packet->from);
    }
  }
}

}  // namespace tickline::rollback::testing
