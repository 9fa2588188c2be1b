find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
# PCRE2 knows properties such as Extended_Pictographic from 10.40.
pkg_check_modules(unicode REQUIRED IMPORTED_TARGET libutf8proc libpcre2-8>=10.40)
pkg_check_modules(documents REQUIRED IMPORTED_TARGET gumbo libzip md4c pugixml)

shoal_layer(speech USES formats onnx
  LINKS PkgConfig::documents PkgConfig::unicode nlohmann_json::nlohmann_json)
