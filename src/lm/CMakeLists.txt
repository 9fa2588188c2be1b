find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

shoal_layer(lm USES formats hub nn plot png
  LINKS PkgConfig::utf8proc nlohmann_json::nlohmann_json ZLIB::ZLIB)
