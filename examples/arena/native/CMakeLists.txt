# A whole project of its own. To start a game from it, copy this folder with ../arena.hpp, and set TICKLINE_DIR.
cmake_minimum_required(VERSION 3.25)
project(arena_p2p LANGUAGES CXX)

if(NOT TARGET tickline::rollback)
  set(TICKLINE_DIR "${PROJECT_SOURCE_DIR}/../../.." CACHE PATH "A clone of Tickline")
  add_subdirectory("${TICKLINE_DIR}" tickline EXCLUDE_FROM_ALL)
endif()

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SDL2 2.0.18 QUIET)

add_executable(arena_p2p connection.cpp headless.cpp main.cpp match.cpp options.cpp)
target_link_libraries(arena_p2p PRIVATE tickline::rollback tickline::input_recording CLI11::CLI11
                                        nlohmann_json::nlohmann_json)

if(SDL2_FOUND)
  target_sources(arena_p2p PRIVATE window/canvas.cpp window/controls.cpp window/lettering.cpp window/overlay.cpp
                                   window/scene.cpp window/window.cpp)
  target_link_libraries(arena_p2p PRIVATE SDL2::SDL2)
else()
  message(STATUS "SDL2 2.0.18 or later (libsdl2-dev) was not found, so arena_p2p has only its headless mode")
  target_sources(arena_p2p PRIVATE window/no_window.cpp)
endif()
