add_library(tickline_node STATIC admission.cpp connections.cpp delivery.cpp node.cpp room.cpp room_tick.cpp)
target_sources(tickline_node PRIVATE admission_resume.cpp journal.cpp recovery.cpp room_log.cpp seat_records.cpp)
tickline_configure(tickline_node CORE)
target_link_libraries(tickline_node PUBLIC tickline_replication tickline_relay tickline_playback)
