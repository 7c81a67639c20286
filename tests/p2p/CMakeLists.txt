tickline_add_test(
  p2p_tests
  SOURCES ../rollback/toy.cpp
          cipher_test.cpp
          internet.cpp
          meeting_guards_test.cpp
          meeting_test.cpp
          udp_test.cpp
  LIBRARIES tickline_p2p)
