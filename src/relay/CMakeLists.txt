add_library(tickline_relay STATIC feed.cpp packets.cpp relay.cpp sequencer.cpp session.cpp session_tick.cpp state_checks.cpp)
tickline_configure(tickline_relay CORE)
target_link_libraries(tickline_relay PUBLIC tickline_link tickline_log)
