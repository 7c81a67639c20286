add_library(tickline_node STATIC admission.cpp connections.cpp delivery.cpp node.cpp room.cpp room_tick.cpp)
tickline_configure(tickline_node CORE)
target_link_libraries(tickline_node PUBLIC tickline_replication tickline_relay tickline_playback)
