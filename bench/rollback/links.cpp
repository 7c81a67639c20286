#include "links.hpp"

#include <string>

#include "rollback/errors.hpp"

namespace tickline::bench {

class Links::Endpoint : public rollback::Transport {
 public:
  Endpoint(Links& links, int peer) : links_(&links), peer_(static_cast<std::uint8_t>(peer)) {}

  rollback::Result<rollback::Address> resolve(std::string_view text) override {
    return rollback::Address{static_cast<std::uint8_t>(std::stoi(std::string(text)))};
  }

  rollback::Result<> send(const rollback::Address& to, rollback::Bytes packet) override {
    constexpr std::size_t ip_and_udp_bytes = 28;
    links_->bytes += packet.size() + ip_and_udp_bytes;
    ++links_->packets;
    if (links_->random_.chance(loss)) return {};
    Inbox& inbox = links_->inboxes_[to[0]];
    if (inbox.written - inbox.read + 1 == inbox.ring.size()) {
      return rollback::failure(rollback::ErrorKind::socket_failure, "too many packets are in flight");
    }
    InFlight& slot = inbox.ring[inbox.written++ % inbox.ring.size()];
    slot.due = links_->frame_ + delay_frames;
    slot.from = peer_;
    slot.size = packet.size();
    std::ranges::copy(packet, slot.bytes.begin());
    return {};
  }

  rollback::Result<std::optional<rollback::Packet>> receive() override {
    Inbox& inbox = links_->inboxes_[peer_];
    const InFlight& next = inbox.ring[inbox.read % inbox.ring.size()];
    if (inbox.read == inbox.written || next.due > links_->frame_) return std::nullopt;
    ++inbox.read;
    return rollback::Packet{{next.from}, {next.bytes.data(), next.size}};
  }

 private:
  Links* links_;
  std::uint8_t peer_;
};

Links::Links(int peers, std::uint64_t seed) : random_(seed), inboxes_(static_cast<std::size_t>(peers)) {}

std::shared_ptr<rollback::Transport> Links::open(int peer) { return std::make_shared<Endpoint>(*this, peer); }

}  // namespace tickline::bench
