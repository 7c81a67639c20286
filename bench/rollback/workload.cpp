#include "workload.hpp"

#include <ctime>
#include <stdexcept>

#include "../common/allocations.hpp"

namespace tickline::bench {

using rollback::EventKind;
using rollback::Player;

Workload::Workload(MakePeer make_peer, int peers, std::uint64_t seed) : links_(peers, seed), random_(~seed) {
  for (int own = 0; own < peers; ++own) {
    rollback::P2PConfig config{.secret = "the benchmark's", .network = {.transport = links_.open(own)}};
    for (int other = 0; other < peers; ++other) {
      config.players.push_back(other == own ? Player::local() : Player::remote(std::to_string(other)));
    }
    machines_.push_back({make_peer(std::move(config), own)});
  }
  for (int frame = 0; frame < 60 * frame_rate; ++frame) run_frame();
}

void Workload::run_frame() {
  now_ += std::chrono::nanoseconds(1'000'000'000 / frame_rate + 1);
  links_.next_frame();
  for (Machine& machine : machines_) {
    if (random_.chance(0.125)) machine.buttons = random_.next();
    machine.peer->run_frame(machine.buttons, now_);
    while (const auto event = machine.peer->session().next_event()) {
      if (event->kind == EventKind::desync) throw std::runtime_error(event->detail);
      if (event->kind == EventKind::disconnected) throw std::runtime_error("a peer was disconnected");
    }
  }
}

Workload::Totals Workload::totals() {
  Totals sum;
  for (const Machine& machine : machines_) {
    const rollback::P2PSession& session = machine.peer->session();
    sum.frames += session.frame();
    for (int other = 0; other < std::ssize(machines_); ++other) {
      if (const auto stats = session.stats(other)) sum.rollbacks += stats->rollbacks;
    }
  }
  return sum;
}

Figures Workload::run(int frames) {
  const Totals before = totals();
  links_.bytes = links_.packets = 0;
  const std::size_t allocations_before = allocations();
  const std::clock_t started = std::clock();
  for (int frame = 0; frame < frames; ++frame) run_frame();
  const double cpu_seconds = static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC;
  const std::size_t allocated = allocations() - allocations_before;
  const Totals after = totals();

  const auto per_frame = [&](auto total) {
    return static_cast<double>(total) / frames / static_cast<double>(machines_.size());
  };
  return {.bytes_per_second = per_frame(links_.bytes) * frame_rate,
          .packets_per_second = per_frame(links_.packets) * frame_rate,
          .allocations_per_frame = per_frame(allocated),
          .cpu_microseconds_per_frame = per_frame(cpu_seconds) * 1e6,
          .stalled = 1 - per_frame(after.frames - before.frames),
          .rollbacks_per_second = per_frame(after.rollbacks - before.rollbacks) * frame_rate};
}

}  // namespace tickline::bench
