find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

tickline_add_program(
  codec_bench
  SOURCES codec_bench.cpp
  LIBRARIES tickline_replication tickline_io_text CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
