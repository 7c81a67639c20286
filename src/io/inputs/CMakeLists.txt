find_package(fmt REQUIRED)

# The reader of inputs files, which users' programs may link too.
add_library(tickline_input_recording STATIC input_field.cpp input_recording.cpp inputs_file.cpp)
add_library(tickline::input_recording ALIAS tickline_input_recording)
tickline_configure(tickline_input_recording)
target_link_libraries(tickline_input_recording PUBLIC tickline_game tickline_io_text PRIVATE fmt::fmt)
