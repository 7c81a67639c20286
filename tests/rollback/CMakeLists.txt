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
