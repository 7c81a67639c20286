add_library(
  tickline_session STATIC
  bulk.cpp
  channel.cpp
  desync.cpp
  game_session.cpp
  input_stream.cpp
  lineup.cpp
  link.cpp
  local_player.cpp
  match_inputs.cpp
  match_recorder.cpp
  membership.cpp
  p2p_core.cpp
  p2p_receive.cpp
  p2p_send.cpp
  p2p_session.cpp
  report.cpp
  spectator_core.cpp
  spectator_host.cpp
  spectator_session.cpp
  time_sync.cpp)
tickline_configure(tickline_session CORE)
target_link_libraries(tickline_session PUBLIC tickline_log tickline_rollback)
