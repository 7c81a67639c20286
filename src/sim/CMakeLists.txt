add_library(tickline_sim STATIC steering.cpp)
tickline_configure(tickline_sim CORE)
target_link_libraries(tickline_sim PUBLIC tickline_node)
