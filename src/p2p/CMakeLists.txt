find_library(TICKLINE_SODIUM_LIBRARY sodium REQUIRED)
find_path(TICKLINE_SODIUM_INCLUDE sodium.h REQUIRED)

add_library(tickline_p2p STATIC ip_address.cpp meetings.cpp recording.cpp sessions.cpp sodium_peer_crypto.cpp udp_socket.cpp)
add_library(tickline::rollback ALIAS tickline_p2p)
tickline_configure(tickline_p2p)
target_include_directories(tickline_p2p SYSTEM PRIVATE "${TICKLINE_SODIUM_INCLUDE}")
target_link_libraries(tickline_p2p PUBLIC tickline_meeting tickline_session PRIVATE "${TICKLINE_SODIUM_LIBRARY}")
