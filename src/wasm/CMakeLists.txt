# Nothing links this. It lists the sources for cmake/BrowserGame.cmake, and gives clang-tidy their compile commands.
add_library(tickline_wasm OBJECT EXCLUDE_FROM_ALL exports.cpp page_client.cpp page_schema.cpp)
tickline_configure(tickline_wasm CORE)
