# Nothing links these. They list the sources for cmake/BrowserGame.cmake, and give clang-tidy their compile commands.
# A module is the first with one of room, relay and replay, so that a page loads only what it plays. The last two of
# those also have logs.
add_library(tickline_wasm OBJECT EXCLUDE_FROM_ALL link_exports.cpp page_link.cpp page_schema.cpp)
add_library(tickline_wasm_room OBJECT EXCLUDE_FROM_ALL room_exports.cpp page_client.cpp)
add_library(tickline_wasm_relay OBJECT EXCLUDE_FROM_ALL page_relay.cpp relay_exports.cpp)
add_library(tickline_wasm_replay OBJECT EXCLUDE_FROM_ALL page_replay.cpp replay_exports.cpp)
add_library(tickline_wasm_logs OBJECT EXCLUDE_FROM_ALL frame_view.cpp page_game.cpp)
foreach(part tickline_wasm tickline_wasm_room tickline_wasm_relay tickline_wasm_replay tickline_wasm_logs)
  tickline_configure(${part} CORE)
endforeach()
