shoal_layer(image USES ops png
  LINKS PNG::PNG JPEG::JPEG TIFF::TIFF PkgConfig::libwebp PkgConfig::libwebpdemux PkgConfig::libqpdf)
target_include_directories(shoal_image SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${HEIF_INCLUDE_DIR})
# GCC vectorises loops over pixels only at -O3.
target_compile_options(shoal_image PRIVATE $<$<CONFIG:Release>:-O3>)
