#include "host/socket_client.hpp"

#include "io/text/strings.hpp"

namespace tickline {
namespace {

ClientSetup completed(ClientSetup setup, const io::Url& url) {
  std::array<std::uint8_t, 8> bytes{};
  io::SodiumCrypto().randomize(bytes);
  setup.seed = std::bit_cast<std::uint64_t>(bytes);
  setup.server_name = io::lower_case(url.host);
  return setup;
}

}  // namespace

SocketClient::SocketClient(io::ClientLoop& loop, const Destination& destination, const SecretKey& key,
                           ClientSetup setup)
    : signer_(key),
      dialer_(loop, destination),
      core_(completed(std::move(setup), destination.url), dialer_.chooser(), signer_) {
  dialer_.chooser().report_to(core_.link());
}

SocketClient::~SocketClient() { core_.link().leave(); }

void SocketClient::update(TimePoint now) {
  core_.update(now);
  dialer_.chooser().update(now);
}

}  // namespace tickline
