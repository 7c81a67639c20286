find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(tickline_io_http STATIC byte_range.cpp client_address.cpp message.cpp origins.cpp static_files.cpp url.cpp)
tickline_configure(tickline_io_http)
target_link_libraries(tickline_io_http PUBLIC tickline_base PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
