find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp libwebpdemux)
pkg_check_modules(qpdf REQUIRED IMPORTED_TARGET GLOBAL libqpdf>=11.3)
target_compile_definitions(PkgConfig::qpdf INTERFACE POINTERHOLDER_TRANSITION=4) # no former API
find_path(HEIF_INCLUDE_DIR libheif/heif.h REQUIRED) # the library is loaded on first use
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

shoal_layer(image USES ops png
  LINKS PNG::PNG JPEG::JPEG TIFF::TIFF PkgConfig::webp PkgConfig::qpdf)
target_include_directories(shoal_image SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${HEIF_INCLUDE_DIR})
# GCC vectorises loops over pixels only at -O3.
target_compile_options(shoal_image PRIVATE $<$<CONFIG:Release>:-O3>)
