add_library(
  tickline_meeting STATIC
  client.cpp
  code.cpp
  directory.cpp
  ip.cpp
  meeting.cpp
  packets.cpp
  peer_path.cpp
  server.cpp
  server_link.cpp)
tickline_configure(tickline_meeting CORE)
target_link_libraries(tickline_meeting PUBLIC tickline_base)
