find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# The reader of inputs files, which users' programs may link too.
add_library(tickline_input_recording STATIC input_field.cpp input_recording.cpp inputs_file.cpp)
add_library(tickline::input_recording ALIAS tickline_input_recording)
tickline_configure(tickline_input_recording)
target_link_libraries(tickline_input_recording PUBLIC tickline_io_text tickline_sim PRIVATE fmt::fmt)

if(NOT TICKLINE_PROGRAMS)
  return()
endif()

# Apart from the program, so that tests can link it.
add_library(tickline_cli STATIC bot.cpp bots.cpp crowd.cpp games.cpp gap_histogram.cpp report.cpp
                                simulate.cpp update_meter.cpp)
tickline_configure(tickline_cli)
target_include_directories(tickline_cli PRIVATE "${TICKLINE_ROOT}/examples")
target_link_libraries(tickline_cli PUBLIC tickline_host tickline_input_recording fmt::fmt PRIVATE nlohmann_json::nlohmann_json)

tickline_add_program(tickline SOURCES main.cpp LIBRARIES tickline_cli)
target_compile_definitions(tickline PRIVATE TICKLINE_VERSION="${PROJECT_VERSION}")
