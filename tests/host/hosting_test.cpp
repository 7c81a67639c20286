#include <gmock/gmock.h>

#include <deque>
#include <thread>
#include <tickline/client.hpp>
#include <tickline/server.hpp>

#include "host/outcome.hpp"
#include "io/scratch_folder.hpp"
#include "plaza/plaza.hpp"
#include "tag/tag.hpp"

namespace tickline {
namespace {

using namespace std::chrono_literals;
using plaza::Plaza;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

struct Player {
  void poll() {
    world = client.poll();
    sightings.append(client.left(&Plaza::avatars).size(), '-').append(client.entered(&Plaza::avatars).size(), '+');
    while (const auto event = client.next_event()) {
      if (event->kind() == EventKind::status_changed) statuses.push_back(event->status());
      if (event->kind() == EventKind::joined) ++joins;
      if (const auto line = event->get<plaza::Chat>()) {
        chat.push_back(std::string(line->name.view()) + ": " + std::string(line->text.view()));
      }
    }
  }
  const plaza::Avatar* sight_of(const Player& other) const {
    return world != nullptr ? world->avatars.owned_by(other.client.seat()) : nullptr;
  }

  Client<Plaza> client;
  const Plaza* world = nullptr;
  std::vector<Status> statuses;
  int joins = 0;
  std::string sightings;
  std::vector<std::string> chat;
};

/// A server and its players on loopback, all driven from the test's one loop.
class Hosting : public testing::Test {
 public:
  void listen(const ServerConfig& config = {.port = 0}) {
    server = Server<Plaza>::listen(config).value();
    port = server->port();
  }
  ClientConfig client_config() const {
    return {.url = "http://127.0.0.1:" + std::to_string(port), .key_folder = keys.path()};
  }
  Player& join(const ClientConfig& config) {
    Player& player = players.emplace_back(Player{Client<Plaza>::connect(config).value()});
    EXPECT_TRUE(run_until([&] { return player.sight_of(player) || player.client.status() == Status::closed; }));
    return player;
  }
  Player& join() { return join(client_config()); }

  bool run_until(const std::function<bool()>& done) {
    for (const auto deadline = std::chrono::steady_clock::now() + 30s; std::chrono::steady_clock::now() < deadline;) {
      if (server) server->tick();
      for (Player& player : players) player.poll();
      if (done()) return true;
      std::this_thread::sleep_for(2ms);
    }
    return false;
  }

  io::ScratchFolder keys;
  std::optional<Server<Plaza>> server;
  std::uint16_t port = 0;
  std::deque<Player> players;
};

TEST_F(Hosting, EntitiesEnterAndLeaveAndAllDoWhenTheRoomIsAnother) {
  listen();
  const Player& first = join();
  Player& second = join();
  EXPECT_TRUE(run_until([&] { return first.sightings == "++"; })) << first.sightings;
  second.client.leave();
  EXPECT_TRUE(run_until([&] { return first.sightings == "++-"; })) << first.sightings;
  server.reset();
  listen({.port = port});
  EXPECT_TRUE(run_until([&] { return first.sightings == "++--+"; })) << first.sightings;
}

TEST_F(Hosting, OnePlayerSeesAnotherWalk) {
  listen({.port = 0, .tick_rate = 30});
  Player& ann = join();
  const Player& bob = join();
  EXPECT_EQ(bob.client.room_id(), server->room_id());
  EXPECT_EQ(bob.client.tick_rate(), 30);
  const Vec3 start = ann.sight_of(ann)->position;

  ann.client.set_input({.move_x = 127});
  ASSERT_TRUE(run_until([&] { return bob.sight_of(ann) && bob.sight_of(ann)->position.x > start.x + 1; }));
  EXPECT_EQ(bob.sight_of(ann)->position.z, start.z);
  EXPECT_EQ(bob.client.stats().decode_errors, 0);
}

TEST_F(Hosting, ClientsUseTheTransportAskedForAndSaySo) {
  listen();
  for (const TransportKind kind : {TransportKind::quic, TransportKind::websocket}) {
    ClientConfig config = client_config();
    config.transport = kind;
    Player& player = join(config);
    EXPECT_EQ(player.client.transport(), kind);
    player.client.leave();
    EXPECT_EQ(player.client.transport(), std::nullopt);
    EXPECT_TRUE(run_until([&] { return server->player_count() == 0; }));
  }
}

TEST_F(Hosting, CommandsRunOnceAndTheirMessagesReachEveryone) {
  listen();
  Player& ann = join();
  const Player& bob = join();
  ASSERT_TRUE(ann.client.send(plaza::Rename{"Ann"}));
  for (const char* text : {"one", "", "two"}) ASSERT_TRUE(ann.client.send(plaza::Say{text}));

  ASSERT_TRUE(run_until([&] { return ann.chat.size() >= 2 && bob.chat.size() >= 2; }));
  EXPECT_THAT(bob.chat, ElementsAre("Ann: one", "Ann: two"));
  EXPECT_EQ(ann.chat, bob.chat);
  EXPECT_TRUE(run_until([&] { return ann.client.stats().commands_refused == 1; }));
}

TEST_F(Hosting, TheHostsEditsReachTheClients) {
  listen();
  const Player& ann = join();
  server->game().avatars.owned_by(ann.client.seat())->name = "Winner";
  server->game().avatars.spawn();
  EXPECT_TRUE(run_until([&] { return ann.sight_of(ann)->name.view() == "Winner" && ann.world->avatars.size() == 2; }));
}

TEST_F(Hosting, EventsTellOfAServerThatStopsAndComesBack) {
  listen();
  const Player& ann = join();
  EXPECT_EQ(ann.joins, 1);
  EXPECT_THAT(ann.statuses, testing::Contains(Status::connected));

  server.reset();
  ASSERT_TRUE(run_until([&] { return ann.statuses.back() == Status::reconnecting; }));
  EXPECT_EQ(ann.client.error()->code, "server_stopping");

  listen({.port = port});
  ASSERT_TRUE(run_until([&] { return ann.joins == 2 && ann.statuses.back() == Status::connected; }));
  EXPECT_EQ(ann.client.stats().seats_lost, 1);
}

TEST_F(Hosting, AFullRoomRefusesUntilSomeoneLeaves) {
  listen({.port = 0, .max_players = 1});
  Player& ann = join();
  EXPECT_EQ(join().client.error().value_or(Error{}).code, "room_full");

  ann.client.leave();
  EXPECT_THAT(outcome_of(ann.client.send(plaza::Say{"hello"})), StartsWith("closed:"));
  ASSERT_TRUE(run_until([&] { return server->player_count() == 0; }));
  EXPECT_EQ(join().client.status(), Status::connected);
}

TEST_F(Hosting, AClientOfAnotherSchemaIsToldSo) {
  listen();
  ClientConfig config = client_config();
  config.world = "plaza";
  auto stranger = Client<Tag>::connect(config).value();
  ASSERT_TRUE(run_until([&] { return stranger.poll() == nullptr && stranger.status() == Status::closed; }));
  EXPECT_EQ(stranger.error()->code, "schema_mismatch");
  EXPECT_THAT(stranger.error()->message, HasSubstr("another schema"));
}

TEST_F(Hosting, TwoClientsFromOneKeyFolderAreTwoPlayersWhoKeepTheirKeys) {
  listen();
  const PublicKey first = join().client.public_key();
  EXPECT_NE(join().client.public_key(), first);
  EXPECT_EQ(server->player_count(), 2);
  players.clear();
  EXPECT_EQ(join().client.public_key(), first);
}

TEST_F(Hosting, ABadServerConfigNamesItsCause) {
  const auto outcome = [](const ServerConfig& config) { return outcome_of(Server<Plaza>::listen(config)); };
  EXPECT_THAT(outcome({.port = 0, .max_players = 257}), HasSubstr("max_players must be from 1 to 256"));
  EXPECT_THAT(outcome({.port = 0, .tick_rate = 241}), HasSubstr("tick_rate must be from 1 to 240"));
  EXPECT_THAT(outcome({.port = 0, .tick_rate = -1}), HasSubstr("tick_rate"));
  EXPECT_THAT(outcome({.port = 0, .web_folder = keys.path() / "missing"}), HasSubstr("is not a folder"));
  EXPECT_THAT(outcome({.port = 0, .trusted_proxies = {"10.0.0.0/99"}}), HasSubstr("10.0.0.0/99"));
  EXPECT_THAT(outcome({.port = 0, .limits = {.messages_per_second = 0}}), HasSubstr("limits.messages_per_second"));
  EXPECT_THAT(outcome({.port = 0, .limits = {.grace_period = std::chrono::milliseconds::max()}}),
              HasSubstr("limits.grace_period"));
  listen();
  EXPECT_THAT(outcome({.port = port}), StartsWith("port_in_use:"));
}

TEST_F(Hosting, ABadClientConfigNamesItsCause) {
  const auto outcome = [&](ClientConfig config) {
    if (config.key_folder.empty()) config.key_folder = keys.path();
    return outcome_of(Client<Plaza>::connect(config));
  };
  EXPECT_THAT(outcome({.url = "http://127.0.0.1:99999"}), HasSubstr("port"));
  EXPECT_THAT(outcome({.room = "abc", .create = NewRoom{}}), HasSubstr("not both"));
  EXPECT_THAT(outcome({.create = NewRoom{.capacity = -1}}), HasSubstr("negative"));
  EXPECT_THAT(outcome({.ca_file = keys.path() / "missing.pem"}), HasSubstr("missing.pem"));
  keys.write("file", "");
  EXPECT_THAT(outcome({.key_folder = keys.path() / "file"}), StartsWith("file_error:"));
}

}  // namespace
}  // namespace tickline
