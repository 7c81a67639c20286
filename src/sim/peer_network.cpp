#include "sim/peer_network.hpp"

#include <charconv>

#include "rollback/errors.hpp"

namespace tickline {
namespace {

constexpr std::size_t ip_and_udp_bytes = 28;

Buffer labelled(int from, Bytes packet) {
  Buffer bytes(packet.size() + 1, static_cast<std::uint8_t>(from));
  std::ranges::copy(packet, bytes.begin() + 1);
  return bytes;
}

}  // namespace

class PeerNetwork::Endpoint : public rollback::Transport {
 public:
  Endpoint(PeerNetwork& network, int machine) : network_(&network), machine_(machine) {}

  rollback::Result<rollback::Address> resolve(std::string_view text) override {
    std::uint8_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size() && number < network_->inboxes_.size())
      return rollback::Address{number};
    return rollback::invalid("there is no machine " + quoted_text(text));
  }

  rollback::Result<> send(const rollback::Address& to, Bytes packet) override {
    if (packet.size() > rollback::max_packet_bytes)
      return rollback::failure(rollback::ErrorKind::socket_failure, "the packet is too large");
    network_->send(machine_, to[0], packet);
    return {};
  }

  rollback::Result<std::optional<rollback::Packet>> receive() override {
    std::deque<Buffer>& unread = network_->inboxes_[static_cast<std::size_t>(machine_)].unread;
    if (unread.empty()) return std::nullopt;
    packet_ = std::move(unread.front());
    unread.pop_front();
    return rollback::Packet{{packet_[0]}, Bytes(packet_).subspan(1)};
  }

 private:
  PeerNetwork* network_;
  int machine_;
  Buffer packet_;
};

PeerNetwork::PeerNetwork(int machines, const PathConditions& conditions, std::uint64_t seed) : random_(seed) {
  for (int i = 0; i < machines; ++i) inboxes_.push_back({DelayLine(random_.next())});
  paths_.assign(inboxes_.size() * inboxes_.size(), {conditions});
}

std::shared_ptr<rollback::Transport> PeerNetwork::open(int machine) {
  inboxes_[static_cast<std::size_t>(machine)].unread.clear();
  return std::make_shared<Endpoint>(*this, machine);
}

void PeerNetwork::isolate(int machine, bool cut) {
  for (int other = 0; other < std::ssize(inboxes_); ++other) path(machine, other).cut = path(other, machine).cut = cut;
}

void PeerNetwork::inject(int from, int to, Bytes packet) {
  inboxes_[static_cast<std::size_t>(to)].unread.push_back(labelled(from, packet));
}

void PeerNetwork::send(int from, int to, Bytes packet) {
  if (watch) watch(from, to, packet);
  Path& way = path(from, to);
  way.wire_bytes += packet.size() + ip_and_udp_bytes;
  ++way.packets;
  if (way.cut) return;
  Buffer bytes = labelled(from, packet);
  const PathConditions& conditions = way.conditions;
  if (conditions.corruption > 0 && !packet.empty() && random_.chance(Fixed::from_double(conditions.corruption))) {
    const std::uint64_t bit = random_.next() % (8 * packet.size());
    bytes[static_cast<std::size_t>(1 + bit / 8)] ^= static_cast<std::uint8_t>(1U << bit % 8);
  }
  DelayLine& line = inboxes_[static_cast<std::size_t>(to)].line;
  line.set({conditions.rtt / 2, conditions.jitter, conditions.loss, conditions.duplication});
  line.push(Lane::unreliable, bytes, now_);
}

void PeerNetwork::advance(Duration duration) {
  now_ += duration;
  for (Inbox& inbox : inboxes_) {
    while (auto packet = inbox.line.poll(now_)) {
      if (inbox.unread.size() < max_unread_packets) inbox.unread.push_back(*std::move(packet));
    }
  }
}

}  // namespace tickline
