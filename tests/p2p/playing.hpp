#pragma once

#include <gtest/gtest.h>

#include <tickline/rollback/p2p_session.hpp>
#include <tickline/rollback/spectator_session.hpp>

#include "rollback/toy.hpp"

namespace tickline::rollback::testing {

inline MatchConfig toy_match() { return {.game = "toy", .input_bytes = 16}; }
/// Inputs start with this, so that a test can look for them on the wire.
inline constexpr std::string_view telltale = "UP DOWN PUNCH";

/// A session of either kind, and the toy that it runs.
template <class Session>
struct Playing {
  void step(Clock::time_point now) {
    ASSERT_TRUE(session.poll(now));
    while (const auto event = session.next_event()) toy.events.push_back(*event);
    if (!session.frame_due(now)) return;
    if constexpr (std::is_same_v<Session, P2PSession>) {
      for (const int handle : handles) {
        Buffer input(telltale.begin(), telltale.end());
        input.resize(toy_match().input_bytes, static_cast<std::uint8_t>(session.frame() / 7 + handle));
        std::ignore = session.add_local_input(handle, input);
      }
    }
    if (const auto requests = session.advance(now)) toy.carry_out(*requests);
  }

  Session session;
  std::vector<int> handles;
  Toy toy;
};

}  // namespace tickline::rollback::testing
