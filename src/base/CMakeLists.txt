add_library(tickline_base STATIC bits.cpp bytes.cpp)
tickline_configure(tickline_base CORE)
