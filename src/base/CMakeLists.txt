add_library(tickline_base STATIC bytes.cpp)
tickline_configure(tickline_base CORE)
