// What rollback costs one peer. See docs/performance.md.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "workload.hpp"

namespace {

using tickline::bench::Figures;
using tickline::bench::Workload;

struct Settings {
  std::string game = "plain";
  std::vector<int> peers{2, 4};
  int frames = 200'000;
  std::uint64_t seed = 1;
  bool json = false;
};

void measure(const Settings& settings) {
  const auto make_peer = settings.game == "arena" ? tickline::bench::make_arena_peer : tickline::bench::make_plain_peer;
  nlohmann::ordered_json report{{"game", settings.game}, {"frames", settings.frames}};
  if (!settings.json) fmt::print("peers  bytes/s  packets/s  allocations/frame  CPU µs/frame  rollbacks/s  stalled\n");
  for (const int peers : settings.peers) {
    const Figures found = Workload(make_peer, peers, settings.seed).run(settings.frames);
    report["runs"].push_back({{"peers", peers},
                              {"wire_bytes_per_peer_s", found.bytes_per_second},
                              {"packets_per_peer_s", found.packets_per_second},
                              {"allocations_per_frame", found.allocations_per_frame},
                              {"cpu_us_per_frame", found.cpu_microseconds_per_frame},
                              {"rollbacks_per_peer_s", found.rollbacks_per_second},
                              {"stalled_share", found.stalled}});
    if (settings.json) continue;
    fmt::print("{:5}  {:7.0f}  {:9.1f}  {:17.3g}  {:12.2f}  {:11.1f}  {:6.3f}%\n", peers, found.bytes_per_second,
               found.packets_per_second, found.allocations_per_frame, found.cpu_microseconds_per_frame,
               found.rollbacks_per_second, 100 * found.stalled);
  }
  if (settings.json) fmt::print("{}\n", report.dump());
}

}  // namespace

int main(int argc, char** argv) try {
  Settings settings;
  CLI::App app("Measures one rollback peer: 60 Hz, 6 frames each way, 5% loss, encrypted, with desync detection.");
  app.option_defaults()->always_capture_default();
  app.add_option("--game", settings.game, "plain is the low-level API with a 2-byte input")
      ->check(CLI::IsMember({"plain", "arena"}));
  app.add_option("--peers", settings.peers, "One run for each")->check(CLI::Range(2, tickline::rollback::max_players));
  app.add_option("--frames", settings.frames, "Measured, after a minute of play")->check(CLI::Range(1, 100'000'000));
  app.add_option("--seed", settings.seed, "Of inputs and losses");
  app.add_flag("--json", settings.json, "Print one JSON object");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  measure(settings);
  return 0;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "rollback_bench: %s\n", error.what()));
  return 1;
}
