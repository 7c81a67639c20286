#include "host/meeting_service.hpp"

#include <bit>

#include "host/clock.hpp"
#include "meeting/server.hpp"
#include "p2p/ip_address.hpp"
#include "p2p/sodium_peer_crypto.hpp"

namespace tickline {
namespace {

namespace meeting = rollback::meeting;

static_assert(meeting::max_datagram_bytes <= io::quic::limits::sent_packet_bytes);

class MeetingService final : public io::GuestProtocol {
 public:
  explicit MeetingService(meeting::ServerOptions options)
      : server_(
            options, rollback::make_sodium_peer_crypto(),
            [this](const meeting::Route& to, Bytes packet) {
              answers_->add_copy({to_socket(to.local), to_socket(to.remote)}, packet);
            },
            current_time()) {}

  bool take(const io::quic::Arrival& arrival, io::quic::SendBatch& answers, TimePoint now) override {
    if (!meeting::read_prefix(arrival.bytes)) return false;
    answers_ = &answers;
    family_ = arrival.path.remote.any.sa_family;
    server_.handle({from_socket(arrival.path.remote), from_socket(arrival.path.local)}, arrival.bytes, now);
    return true;
  }
  void maintain(TimePoint now) override { server_.maintain(now); }
  bool urgent(TimePoint now) const override { return server_.forwarding(now); }

 private:
  static rollback::Address from_socket(const io::quic::Address& address) {
    return rollback::from_socket_address(std::bit_cast<rollback::SocketAddress>(address));
  }
  io::quic::Address to_socket(const rollback::Address& address) const {
    return std::bit_cast<io::quic::Address>(rollback::to_socket_address(address, family_));
  }

  meeting::Server server_;
  io::quic::SendBatch* answers_ = nullptr;
  int family_ = 0;
};

}  // namespace

std::shared_ptr<io::GuestProtocol> make_meeting_service(bool enabled, bool limit_loopback) {
  return std::make_shared<MeetingService>(meeting::ServerOptions{enabled, limit_loopback});
}

}  // namespace tickline
