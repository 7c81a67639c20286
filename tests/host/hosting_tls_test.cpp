#include <gmock/gmock.h>

#include <tickline/client.hpp>
#include <tickline/server.hpp>

#include "io/test_authority.hpp"
#include "tag/tag.hpp"

namespace tickline {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class HostingWithTls : public testing::Test {
 protected:
  HostingWithTls() {
    const io::PemPair pair = authority.issue({"localhost"});
    folder.write("server.pem", pair.certificate + pair.key);
  }

  /// The transport on which it joined, if it did.
  std::optional<TransportKind> join(Server<Tag>& server, const std::string& start, TransportKind transport) {
    auto client = Client<Tag>::connect({.url = start + ":" + std::to_string(server.port()) + "/game",
                                        .key_folder = folder.path() / "keys",
                                        .transport = transport,
                                        .ca_file = authority.file()})
                      .value();
    for (const auto deadline = Clock::now() + 30s; Clock::now() < deadline && client.status() != Status::closed;) {
      server.tick();
      if (client.poll() != nullptr) return client.transport();
      server.wait();
    }
    return std::nullopt;
  }

  using Clock = std::chrono::steady_clock;
  io::TestAuthority authority;
  io::ScratchFolder folder;
  ServerConfig config{.port = 0, .tls_cert = folder.path() / "server.pem", .public_url = "https://localhost/game"};
};

TEST_F(HostingWithTls, ServesItsNameByChainAndAnAddressByPin) {
  auto server = Server<Tag>::listen(config).value();
  for (const TransportKind transport : {TransportKind::quic, TransportKind::websocket}) {
    EXPECT_EQ(join(server, "https://localhost", transport), transport);
    EXPECT_EQ(join(server, "http://127.0.0.1", transport), transport);
  }
}

TEST_F(HostingWithTls, AWrongOptionIsExplained) {
  const auto refusal = [](const ServerConfig& wrong) {
    const auto server = Server<Tag>::listen(wrong);
    return server ? "started" : server.error().message;
  };
  EXPECT_THAT(refusal({.port = 0, .tls_key = "key.pem"}), HasSubstr("needs tls_cert"));
  EXPECT_THAT(refusal({.port = 0, .tls_cert = authority.file()}), HasSubstr("no private key"));
  EXPECT_THAT(refusal({.port = 0, .public_url = "game.test"}), HasSubstr("not a public URL"));
  EXPECT_THAT(refusal({.port = 0, .public_quic = "a:b"}), HasSubstr("not an address"));
  EXPECT_THAT(refusal({.port = 0, .allowed_origins = {"game.test"}}), HasSubstr("not an origin"));
}

}  // namespace
}  // namespace tickline
