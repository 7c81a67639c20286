#include "host/socket_client.hpp"

#include "host/clock.hpp"

namespace tickline {
namespace {

ClientSetup seeded(ClientSetup setup) {
  std::array<std::uint8_t, 8> bytes{};
  io::SodiumCrypto().randomize(bytes);
  setup.seed = std::bit_cast<std::uint64_t>(bytes);
  return setup;
}

}  // namespace

SocketClient::SocketClient(io::ClientLoop& loop, io::Url url, const SecretKey& key, ClientSetup setup)
    : loop_(&loop), url_(std::move(url)), signer_(key), core_(seeded(std::move(setup)), *this, signer_) {}

SocketClient::~SocketClient() { core_.link().leave(); }

void SocketClient::open(ConnectionId connection) {
  ClientLink* link = &core_.link();
  socket_.emplace(
      *loop_, url_,
      io::Handlers{
          .on_open = [=] { link->handle_open(connection, true); },
          .on_packet = [=](Bytes packet) { link->handle_packet(connection, packet, current_time()); },
          .on_close = [=](const std::string& reason) { link->handle_close(connection, reason, current_time()); }});
}

void SocketClient::send(ConnectionId /*connection*/, Lane /*lane*/, Bytes packet) {
  if (!socket_) return;
  socket_->send(packet);
  // A client's frame has two bytes and a mask of four, and two more bytes for a length over 125.
  bytes_sent_ += packet.size() + (packet.size() > 125 ? 8 : 6);
}

void SocketClient::close(ConnectionId /*connection*/) {
  earlier_bytes_ = bytes_read();
  socket_.reset();
}

}  // namespace tickline
