find_package(fmt REQUIRED)

tickline_add_program(tickline SOURCES games.cpp main.cpp LIBRARIES tickline_host fmt::fmt)
target_compile_definitions(tickline PRIVATE TICKLINE_VERSION="${PROJECT_VERSION}")
