shoal_layer(document USES ocr LINKS ZLIB::ZLIB PkgConfig::libqpdf)
