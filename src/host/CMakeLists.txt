find_package(nlohmann_json REQUIRED)

add_library(tickline_host STATIC client.cpp routes.cpp runtime.cpp server.cpp socket_client.cpp)
tickline_configure(tickline_host)
target_link_libraries(tickline_host PUBLIC tickline_node tickline_io_beast tickline_io_crypto tickline_io_text
                      PRIVATE nlohmann_json::nlohmann_json)

# What a user's program links.
add_library(tickline::tickline ALIAS tickline_host)
