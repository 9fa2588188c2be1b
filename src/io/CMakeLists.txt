find_package(CURL REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(nlohmann_json REQUIRED)
# libzip's own CMake package insists on its command-line tools, which distributions split off.
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

shoal_layer(io USES ops
  LINKS CURL::libcurl ICU::uc OpenSSL::Crypto nlohmann_json::nlohmann_json PkgConfig::libzip)
