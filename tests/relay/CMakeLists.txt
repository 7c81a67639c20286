tickline_add_test(
  relay_tests
  SOURCES faults_test.cpp guards_test.cpp log_test.cpp play_test.cpp relay_server.cpp
  LIBRARIES tickline_sim)
