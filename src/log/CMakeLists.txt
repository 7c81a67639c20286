add_library(
  tickline_log STATIC
  archive.cpp
  cursor.cpp
  framing.cpp
  index.cpp
  reader.cpp
  records.cpp
  roster.cpp
  scan.cpp
  tick_inputs.cpp
  verify.cpp
  writer.cpp)
tickline_configure(tickline_log CORE)
target_link_libraries(tickline_log PUBLIC tickline_base)
