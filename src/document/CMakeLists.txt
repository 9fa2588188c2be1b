find_package(ICU REQUIRED COMPONENTS uc)
find_package(ZLIB REQUIRED)

shoal_layer(document USES ocr LINKS ICU::uc ZLIB::ZLIB)
