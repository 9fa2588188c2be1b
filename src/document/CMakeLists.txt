find_package(ZLIB REQUIRED)

shoal_layer(document USES ocr LINKS ZLIB::ZLIB PkgConfig::qpdf)
