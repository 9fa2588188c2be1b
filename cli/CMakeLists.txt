find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(shoal ${sources})
shoal_front_end(shoal PRIVATE_HEADERS formats text)
target_link_libraries(shoal PRIVATE shoal_audio CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(shoal PRIVATE .)
# The parser runs once, and optimising it takes longer than compiling any kernel.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)

target_link_libraries(shoal PRIVATE PkgConfig::microhttpd OpenSSL::Crypto)
# The server's page, as a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS server/page.html)
file(READ server/page.html page)
file(CONFIGURE OUTPUT server_page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
set_source_files_properties(server/service.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
