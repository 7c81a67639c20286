# A whole project of its own. To start a game from it, copy this folder and set TICKLINE_DIR.
cmake_minimum_required(VERSION 3.25)
project(tag LANGUAGES CXX)

if(NOT TARGET tickline::tickline)
  set(TICKLINE_DIR "${PROJECT_SOURCE_DIR}/../.." CACHE PATH "A clone of Tickline")
  add_subdirectory("${TICKLINE_DIR}" tickline EXCLUDE_FROM_ALL)
endif()

foreach(program server host client)
  add_executable(tag_${program} ${program}.cpp)
  target_link_libraries(tag_${program} PRIVATE tickline::tickline)
endforeach()
