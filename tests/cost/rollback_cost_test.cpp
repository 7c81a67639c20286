#include <gtest/gtest.h>
#include <malloc.h>

#include "bench/common/allocations.hpp"
#include "bench/rollback/workload.hpp"

namespace tickline::bench {
namespace {

constexpr int minute = 60 * Workload::frame_rate;

/// Figures mean nothing unless the match went on, and had to roll back.
Figures played(Workload& workload, int frames) {
  const Figures figures = workload.run(frames);
  EXPECT_LT(figures.stalled, 0.02);
  EXPECT_GT(figures.rollbacks_per_second, 5);
  return figures;
}

std::size_t heap_bytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST(RollbackCost, OneOfTwoPeersStaysWithinItsBytesAndPackets) {
  Workload workload(make_plain_peer, 2, 1);
  const Figures figures = played(workload, 5 * minute);
  EXPECT_LE(figures.bytes_per_second, 4200);
  EXPECT_LE(figures.packets_per_second, 65);
}

TEST(RollbackCost, OneOfFourPeersStaysWithinItsBytes) {
  Workload workload(make_plain_peer, 4, 1);
  EXPECT_LE(played(workload, 5 * minute).bytes_per_second, 12600);
}

TEST(RollbackCost, ASteadyFrameAllocatesNothing) {
  for (const Workload::MakePeer make_peer : {make_plain_peer, make_arena_peer}) {
    for (const int peers : {2, 4}) {
      SCOPED_TRACE((make_peer == make_arena_peer ? "arena with " : "plain with ") + std::to_string(peers));
      const std::size_t before = allocations();
      Workload workload(make_peer, peers, 1);
      EXPECT_GT(allocations(), before);
      EXPECT_EQ(played(workload, 5 * minute).allocations_per_frame, 0);
    }
  }
}

TEST(RollbackCost, MemoryStaysFlatForAnHour) {
  for (const Workload::MakePeer make_peer : {make_plain_peer, make_arena_peer}) {
    Workload workload(make_peer, 2, 2);
    const std::size_t before = heap_bytes();
    played(workload, 60 * minute);
    EXPECT_GT(before, 0);
    EXPECT_LE(heap_bytes(), before + 4096);
  }
}

}  // namespace
}  // namespace tickline::bench
