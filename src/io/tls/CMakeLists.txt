find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(gnutls REQUIRED IMPORTED_TARGET GLOBAL gnutls)

add_library(tickline_io_tls STATIC
  certificate_files.cpp
  certificates.cpp
  credentials.cpp
  issue.cpp
  pem.cpp
  self_signed.cpp
  tls_cipher.cpp
  trust.cpp)
tickline_configure(tickline_io_tls)
target_link_libraries(tickline_io_tls PUBLIC tickline_io_net PkgConfig::gnutls
                      PRIVATE tickline_io_crypto tickline_io_text fmt::fmt)
