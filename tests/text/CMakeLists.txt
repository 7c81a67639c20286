tickline_add_test(text_tests
  SOURCES csv_test.cpp settings_file_test.cpp strings_test.cpp text_file_test.cpp
  LIBRARIES tickline_io_text)
