find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

tickline_add_program(
  codec_bench
  SOURCES codec_bench.cpp
  LIBRARIES tickline_replication tickline_io_text CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

tickline_add_program(
  crowd_bench
  SOURCES crowd/crowd_room.cpp crowd/main.cpp
  LIBRARIES tickline_sim tickline_host CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
