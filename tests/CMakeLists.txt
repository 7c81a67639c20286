find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(core)
if(NOT TICKLINE_CORE_ONLY)
  foreach(suite compile_errors host io text)
    add_subdirectory(${suite})
  endforeach()
endif()
