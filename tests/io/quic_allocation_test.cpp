#include "../../bench/common/allocations.hpp"
#include "io/quic_rig.hpp"

namespace tickline::io::testing {
namespace {

// Those of C++ code only: ngtcp2 and GnuTLS call malloc.
TEST(QuicServer, AllocatesNothingInASteadyTick) {
  QuicRig rig;
  RawClient& client = rig.connect_raw();
  rig.server->receive_on_demand(rig.last());
  rig.packets.reserve(1200);
  const std::string message = patterned(300);
  const auto allocations_in = [&](int ticks, TimePoint& time) {
    std::size_t total = 0;
    for (int i = 0; i < ticks; ++i, time += 16ms) {
      client.poll(time);
      client.connection->send(Lane::unreliable, as_bytes("input"), time);
      client.connection->send(Lane::reliable, as_bytes("command"), time);
      client.flush(time);

      const std::size_t before = bench::allocations();
      rig.server->poll(rig, time);
      rig.server->receive(rig.last(), rig, time);
      rig.server->send(rig.last(), Lane::unreliable, as_bytes(message));
      rig.send(Lane::reliable, message);
      rig.server->send_batch(time);
      total += bench::allocations() - before;
    }
    return total;
  };
  TimePoint time = now();
  EXPECT_GT(allocations_in(300, time), 0);
  EXPECT_EQ(allocations_in(300, time), 0);
  EXPECT_EQ(rig.packets.size(), 1200);
}

}  // namespace
}  // namespace tickline::io::testing
