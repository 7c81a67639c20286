#pragma once

#include "playback/replay.hpp"

namespace tickline::testing {

/// A log in memory, of which only the first `visible` bytes are there yet.
class GrowingLog final : public LogSource {
 public:
  explicit GrowingLog(Bytes all) : bytes(all.begin(), all.end()), visible(all.size()) {}

  std::uint64_t size() const override { return visible; }
  Result<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> out) override {
    return LogInMemory(Bytes(bytes).first(visible)).read(offset, out);
  }

  Buffer bytes;
  std::size_t visible;
};

/// A replay with its log and its game.
struct Playing {
  Playing(const Game& type, Bytes bytes)
      : log(bytes),
        game(ReplayedSchemaGame::for_log(type, read_header(log).value()).value()),
        replay(Replay::open(log, *game).value()) {}

  /// Gives how many calls it took.
  int seek(TickNumber tick, int records = 50) {
    int calls = 1;
    while (!replay.seek(tick, records).value()) ++calls;
    return calls;
  }
  void look_ahead() {
    while (!replay.look_ahead(1000).value()) continue;
  }

  GrowingLog log;
  std::unique_ptr<ReplayedSchemaGame> game;
  Replay replay;
};

}  // namespace tickline::testing
