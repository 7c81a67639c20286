tickline_add_test(host_test SOURCES discovery_test.cpp gate_test.cpp hosting_test.cpp hosting_tls_test.cpp line_writer_test.cpp settings_test.cpp
                  LIBRARIES tickline_host)

if(TARGET tickline_cli)
  tickline_add_test(cli_test SOURCES inputs_file_test.cpp update_meter_test.cpp LIBRARIES tickline_cli)
endif()

# For tests/e2e.
add_executable(forgetful_server forgetful_server.cpp)
tickline_configure(forgetful_server)
target_link_libraries(forgetful_server PRIVATE tickline::tickline)
set_target_properties(forgetful_server PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${TICKLINE_OUTPUT}/bin")
