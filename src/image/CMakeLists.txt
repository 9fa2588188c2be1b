find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp libwebpdemux)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

shoal_layer(image USES ops png LINKS PNG::PNG JPEG::JPEG TIFF::TIFF PkgConfig::webp)
target_include_directories(shoal_image SYSTEM PRIVATE ${STB_INCLUDE_DIR})
# GCC vectorises loops over pixels only at -O3.
target_compile_options(shoal_image PRIVATE $<$<CONFIG:Release>:-O3>)
