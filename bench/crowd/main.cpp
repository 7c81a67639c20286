#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <tickline/server.hpp>

#include "crowd.hpp"
#include "crowd_room.hpp"

namespace tickline::bench {
namespace {

/// A world grows around the same players, and they then spread over it. The last two change what a player sees.
constexpr std::array<CrowdSize, 5> usual_sizes{{{1000, 10000, 1000, 1000},
                                                {1000, 60000, 2450, 1000},
                                                {1000, 60000, 2450, 2450},
                                                {1000, 10000, 2000, 2000},
                                                {1000, 10000, 500, 500}}};

int run(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "serve") return serve<crowd::Crowd>(argc - 1, argv + 1);
  CLI::App app("Measures what a client costs in a large world. `crowd_bench serve` serves one of 10,000 entities.");
  int ticks = 120;
  bool json = false;
  app.add_option("--ticks", ticks, "Ticks to measure for each size")->check(CLI::Range(1, 100000));
  std::vector<std::array<int, 4>> asked;
  app.add_option("--size", asked,
                 "Players, other entities, and the sides in metres of the field and of the players' part")
      ->delimiter(',')
      ->check(CLI::Range(1, 65535));
  app.add_flag("--json", json, "Print one JSON object");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::vector<CrowdSize> sizes(usual_sizes.begin(), usual_sizes.end());
  if (!asked.empty()) sizes.clear();
  for (const auto& [players, animals, side, players_side] : asked) {
    if (players > detail::max_room_capacity || std::max(side, players_side) > 8000)
      throw std::invalid_argument("--size takes up to 4096 players and 8000 m");
    sizes.push_back({players, animals, side, players_side});
  }
  bool sound = true;
  auto rows = nlohmann::ordered_json::array();
  if (!json)
    fmt::print(
        "players  entities  side m  players' m    seen  bytes/client/s  us/client-tick  world us/tick  mismatches\n");
  for (const CrowdSize& size : sizes) {
    const CrowdCost cost = measure_crowd(size, ticks);
    sound &= cost.mismatches == 0 && cost.states_compared > 0;
    rows.push_back({{"players", size.players},
                    {"entities", size.animals},
                    {"side_m", size.side},
                    {"players_side_m", size.players_side},
                    {"entities_seen", cost.entities_seen},
                    {"bytes_down_per_client_s", cost.bytes_per_client_s},
                    {"cpu_us_per_client_tick", cost.us_per_client_tick},
                    {"world_cpu_us_per_tick", cost.world_us_per_tick},
                    {"states_compared", cost.states_compared},
                    {"mismatches", cost.mismatches}});
    if (json) continue;
    fmt::print("{:7}  {:8}  {:6}  {:10}  {:6.1f}  {:14.0f}  {:14.2f}  {:13.0f}  {} of {}\n", size.players, size.animals,
               size.side, size.players_side, cost.entities_seen, cost.bytes_per_client_s, cost.us_per_client_tick,
               cost.world_us_per_tick, cost.mismatches, cost.states_compared);
  }
  if (json) fmt::print("{}\n", nlohmann::ordered_json{{"runs", rows}}.dump());
  return sound ? 0 : 1;
}

}  // namespace
}  // namespace tickline::bench

int main(int argc, char** argv) {
  try {
    return tickline::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "crowd_bench: " << error.what() << '\n';
    return 1;
  }
}
