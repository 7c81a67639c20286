tickline_add_test(
  rollback_tests
  SOURCES effects_test.cpp
          guards_test.cpp
          match.cpp
          membership_test.cpp
          pacing_test.cpp
          play_test.cpp
          seeded_runs_test.cpp
          spectator_test.cpp
          toy.cpp
  LIBRARIES tickline_sim)

tickline_add_test(rollback_game_tests SOURCES game_runner_test.cpp game_session_test.cpp sync_test_test.cpp
                                              ../../bench/common/allocations.cpp
                  LIBRARIES tickline_sim)
