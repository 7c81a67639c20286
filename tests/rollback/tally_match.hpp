#pragma once

#include <gtest/gtest.h>

#include <map>
#include <tickline/rollback/game_session.hpp>

#include "rollback/games.hpp"
#include "session/p2p_core.hpp"
#include "session/spectator_core.hpp"
#include "sim/fake_peer_crypto.hpp"
#include "sim/peer_network.hpp"

namespace tickline::rollback::testing {

struct Heard {
  std::vector<EffectStatus> statuses;
  Seat to = Seat::none;
  std::optional<Tally::Note> note;
};

template <class Session>
struct Screen {
  void update(TimePoint now) {
    game = session.poll(now).value();
    while (const auto message = session.next_message()) {
      Heard& one = heard[message->id];
      one.statuses.push_back(message->status);
      one.to = message->to;
      one.note = message->template get<Tally::Note>();
    }
    while (auto event = session.session().next_event()) events.push_back(*std::move(event));
  }
  std::ptrdiff_t count(EffectStatus end) const {
    return std::ranges::count_if(heard, [end](const auto& each) { return each.second.statuses.back() == end; });
  }

  Session session;
  const Tally* game = nullptr;
  std::map<std::uint64_t, Heard> heard;
  std::vector<Event> events;
};

/// Each player has a machine, and machine 0 has a place for a spectator.
struct TallyMatch {
  TallyMatch(int count, const PathConditions& path) : players(count), network(count + 1, path, 7) {
    for (int player = 0; player < players; ++player) screens.push_back({create(player).value()});
  }

  Result<P2PGame<Tally>> create(int player, const GameOptions& options = {}) {
    P2PConfig config{.secret = "players", .spectator_secret = "watchers"};
    for (int other = 0; other < players; ++other)
      config.players.push_back(other == player ? Player::local() : Player::remote(std::to_string(other)));
    if (player == 0) config.players.push_back(Player::spectator());
    config.network.transport = network.open(player);
    return P2PGame<Tally>::create(config, options, [this](P2PConfig filled) {
      return P2PCore::create(std::move(filled), std::make_shared<FakePeerCrypto>(random.next()));
    });
  }
  void add_spectator() {
    SpectatorConfig config{.players = players, .host = "0", .secret = "watchers"};
    config.network.transport = network.open(players);
    auto made = SpectatorGame<Tally>::create(config, {}, [](const SpectatorConfig& filled) {
      return SpectatorCore::create(filled, std::make_shared<FakePeerCrypto>(1));
    });
    spectators.push_back({std::move(made).value()});
  }
  void run_for(Duration duration) {
    for (; duration > Duration{}; duration -= 4ms) {
      network.advance(4ms);
      for (auto& screen : screens) screen.update(network.now());
      for (auto& screen : spectators) screen.update(network.now());
    }
  }
  P2PGame<Tally>& operator[](std::size_t player) { return screens[player].session; }
  void expect_agreement() {
    const FrameNumber frame = (*this)[0].session().confirmed_frames() - 60;
    ASSERT_TRUE((*this)[0].checksum(frame));
    for (auto& screen : screens) EXPECT_EQ(screen.session.checksum(frame), (*this)[0].checksum(frame));
    for (auto& screen : spectators) EXPECT_EQ(screen.session.checksum(frame), (*this)[0].checksum(frame));
  }

  int players;
  Random random{1};
  PeerNetwork network;
  std::vector<Screen<P2PGame<Tally>>> screens;
  std::vector<Screen<SpectatorGame<Tally>>> spectators;
};

}  // namespace tickline::rollback::testing
