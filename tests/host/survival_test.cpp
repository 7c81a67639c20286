// The real server, with players of the public API.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <tickline/relay.hpp>

#include "arena/arena.hpp"
#include "host/served.hpp"
#include "io/crypto/sodium.hpp"
#include "io/files/log_source.hpp"
#include "log/cursor.hpp"
#include "plaza/plaza.hpp"

namespace tickline::testing {
namespace {

/// What every kind of player is held to.
class Survivor {
 public:
  virtual ~Survivor() = default;
  virtual void run_frame(Random& random, bool talk) = 0;
  virtual Status status() const = 0;
  virtual std::uint64_t reconnects() const = 0;
  /// The newest tick that the server has shown it.
  virtual TickNumber seen() const = 0;
  virtual PublicKey key() const = 0;
  virtual std::uint64_t seats_lost() const = 0;
  /// Of a recent state, if it runs the game itself.
  virtual std::optional<std::pair<TickNumber, std::uint64_t>> checksum() const = 0;

  int said = 0;
  /// Its own chat lines as they came back, in order.
  std::vector<std::string> heard;
  int bad_events = 0;
};

template <class Game, class AnyClient>
class SurvivorOf final : public Survivor {
  static constexpr bool relayed = std::same_as<AnyClient, RelayClient<Game>>;
  static constexpr bool chats = std::same_as<Game, plaza::Plaza>;

 public:
  explicit SurvivorOf(AnyClient client) : client_(std::move(client)), prefix_(to_hex(key()).substr(0, 8) + " ") {}

  void run_frame(Random& random, bool talk) override {
    if (random.chance(0.1)) input_ = {.move_x = random.integer(-127, 127), .move_y = random.integer(-127, 127)};
    if constexpr (chats) {
      if (talk && random.chance(0.15) && client_.send(plaza::Say{prefix_ + std::to_string(said)})) ++said;
    } else {
      input_.fire = random.chance(0.1);
    }
    client_.set_input(input_);
    client_.poll();
    read_news();
  }

  Status status() const override { return client_.status(); }
  std::uint64_t reconnects() const override { return client_.stats().reconnects; }
  PublicKey key() const override { return client_.public_key(); }
  std::uint64_t seats_lost() const override { return client_.stats().seats_lost; }
  TickNumber seen() const override {
    if constexpr (relayed) {
      return client_.stats().sealed_tick;
    } else {
      return client_.stats().server_tick;
    }
  }
  std::optional<std::pair<TickNumber, std::uint64_t>> checksum() const override {
    if constexpr (relayed) {
      const TickNumber tick = (client_.confirmed_tick() - 1) / 60 * 60;
      return std::pair(tick, client_.checksum(tick).value());
    }
    return std::nullopt;
  }

 private:
  void hear(const auto& message) {
    if constexpr (chats) {
      const auto chat = message.template get<plaza::Chat>();
      if (chat && chat->text.view().starts_with(prefix_)) heard.emplace_back(chat->text.view().substr(prefix_.size()));
    }
  }

  void read_news() {
    while (const auto event = client_.next_event()) {
      if constexpr (relayed) {
        bad_events += event->kind == RelayEventKind::desync || event->kind == RelayEventKind::rewound ? 1 : 0;
      } else {
        hear(*event);
      }
    }
    if constexpr (relayed) {
      while (const auto message = client_.next_message()) {
        if (message->status == rollback::EffectStatus::confirmed) hear(*message);
      }
    }
  }

  AnyClient client_;
  std::string prefix_;
  typename Game::Input input_;
};

struct LoggedPlayer {
  std::filesystem::path log;
  TickNumber last_tick = 0;
  int joins = 0;
  std::uint64_t commands = 0;
};

/// What the files say of each key, read apart from the server.
std::map<PublicKey, LoggedPlayer> read_logs(const Served& server) {
  std::map<PublicKey, LoggedPlayer> players;
  for (const auto& entry : std::filesystem::directory_iterator(server.data() / "logs" / "live")) {
    const auto file = io::open_log_file(entry.path()).value();
    LogCursor cursor(*file);
    for (auto record = cursor.next().value(); !std::holds_alternative<std::monostate>(record);
         record = cursor.next().value()) {
      if (!std::holds_alternative<NextTick>(record)) continue;
      const Roster& roster = cursor.reader().roster();
      for (const SeatEvent& event : roster.events())
        players[roster.place(event.seat).key].joins += event.change == SeatChange::join ? 1 : 0;
      for (const LoggedCommand& command : roster.commands()) ++players[roster.place(command.seat).key].commands;
    }
    for (const Seat seat : cursor.reader().roster().taken()) {
      LoggedPlayer& player = players[cursor.reader().roster().place(seat).key];
      player.log = entry.path();
      player.last_tick = cursor.reader().roster().tick();
    }
  }
  return players;
}

class Survival : public ::testing::Test {
 protected:
  template <class Game>
  void add_players_of() {
    for (const TransportKind transport : {TransportKind::websocket, TransportKind::quic}) {
      add<Game, Client<Game>>(ClientConfig{.transport = transport});
      add<Game, RelayClient<Game>>(RelayConfig{.transport = transport});
    }
  }

  template <class Game, class AnyClient>
  void add(auto config) {
    config.url = server.url();
    config.secret_key = io::random_secret_key();
    players.push_back(std::make_unique<SurvivorOf<Game, AnyClient>>(AnyClient::connect(config).value()));
  }

  void play_for(Duration length) {
    for (const TimePoint end = current_time() + length; current_time() < end; std::this_thread::sleep_for(8ms)) {
      for (const auto& player : players) player->run_frame(random, talking);
    }
  }

  void play_until(const char* what, const std::function<bool(const Survivor&)>& holds) {
    const TimePoint deadline = current_time() + 60s;
    while (!std::ranges::all_of(players, [&](const auto& player) { return holds(*player); })) {
      if (current_time() > deadline)
        throw std::runtime_error(std::string("not all players ") + what + "\n" + server.errors());
      play_for(1ms);
    }
  }

  void wait_for_new_ticks(TickNumber count) {
    std::map<const Survivor*, TickNumber> before;
    for (const auto& player : players) before[player.get()] = player->seen();
    play_until("play on", [&](const Survivor& player) { return player.seen() >= before[&player] + count; });
  }

  void kill_and_restart() {
    server.end(SIGKILL);
    play_for(30ms);
    auto logged = read_logs(server);
    for (const auto& player : players) ASSERT_GE(logged[player->key()].last_tick, player->seen());
    server.start();
  }

  void expect_replays_to_match() {
    auto logged = read_logs(server);
    for (const auto& player : players) {
      const LoggedPlayer& found = logged[player->key()];
      EXPECT_EQ(found.joins, 1);
      EXPECT_EQ(found.commands, player->said);
      EXPECT_GT(server.run({"replay", found.log})["checksums_checked"], 0);
      EXPECT_EQ(server.run({"log", "verify", found.log})["ok"], true);
      if (const auto live = player->checksum()) {
        EXPECT_EQ(server.run({"replay", found.log, "--to-tick", std::to_string(live->first)})["final_checksum"],
                  fmt::format("{:016x}", live->second));
      }
    }
  }

  Served server;
  Random random{1};
  bool talking = true;
  std::vector<std::unique_ptr<Survivor>> players;
};

/// TICKLINE_KILLS=50 gives the full run.
TEST_F(Survival, RoomsAndRelaySessionsOutliveSigkill) {
  const char* wanted = std::getenv("TICKLINE_KILLS");  // NOLINT(concurrency-mt-unsafe): there is one thread.
  const int kills = wanted != nullptr ? std::stoi(wanted) : 4;
  add_players_of<plaza::Plaza>();
  add_players_of<arena::Arena>();
  wait_for_new_ticks(10);
  Duration longest_outage{};
  for (int kill = 0; kill < kills && !HasFailure(); ++kill) {
    play_for(random.integer(0, 1500) * 1ms);
    kill_and_restart();
    // Every so often the next kill finds the players on their way back.
    if (random.chance(0.2) && kill + 1 < kills) continue;
    const TimePoint restarted = current_time();
    wait_for_new_ticks(5);
    longest_outage = std::max(longest_outage, current_time() - restarted);
  }
  talking = false;
  play_until("heard their lines", [](const Survivor& player) { return std::ssize(player.heard) >= player.said; });
  wait_for_new_ticks(130);
  server.end(SIGTERM);

  int commands = 0;
  for (const auto& player : players) {
    EXPECT_EQ(player->seats_lost(), 0);
    EXPECT_GT(player->reconnects(), 0);
    EXPECT_EQ(player->bad_events, 0);
    ASSERT_EQ(player->heard.size(), player->said);
    for (int line = 0; line < player->said; ++line)
      ASSERT_EQ(player->heard[static_cast<std::size_t>(line)], std::to_string(line));
    commands += player->said;
  }
  EXPECT_GT(commands, 0);
  expect_replays_to_match();
  fmt::print("{} kills, {} commands, longest wait for all after a restart {:.0f} ms\n", kills, commands,
             to_milliseconds(longest_outage));
}

TEST(RelayClient, AConfigThatCannotWorkIsRefusedAtOnce) {
  const auto error_of = [](const RelayConfig& config) {
    return RelayClient<arena::Arena>::connect(config).error().message;
  };
  EXPECT_THAT(error_of({.max_players = 65}), ::testing::HasSubstr("max_players"));
  EXPECT_THAT(error_of({.round = -5s}), ::testing::HasSubstr("round's length in seconds is -5"));
  EXPECT_THAT(error_of({.input_delay = 1s}), ::testing::HasSubstr("input delay"));
}

}  // namespace
}  // namespace tickline::testing
