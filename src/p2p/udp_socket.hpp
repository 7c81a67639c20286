#pragma once

#include <tickline/rollback/udp_transport.hpp>

namespace tickline::rollback {

class UdpSocket final : public UdpTransport {
 public:
  static Result<std::shared_ptr<UdpSocket>> open(std::string_view listen);
  UdpSocket() = default;
  UdpSocket(const UdpSocket&) = delete;
  UdpSocket& operator=(const UdpSocket&) = delete;
  ~UdpSocket() override;

  Result<Address> resolve(std::string_view text) override;
  Result<> send(const Address& to, Bytes packet) override;
  Result<std::optional<Packet>> receive() override;
  std::uint16_t port() const override;

  /// Where a machine on the network that leads to `remote` would reach this socket.
  std::optional<Address> local_address_toward(const Address& remote) const;

 private:
  /// 0 or an `errno`.
  int bind_to(const Address& address);
  bool can_reach(const Address& address) const;

  int descriptor_ = -1;
  int family_ = 0;
  Address bound_{};
  /// A longer datagram is cut to this, which no reader takes for whole.
  std::array<std::uint8_t, 1500> received_{};
};

}  // namespace tickline::rollback
