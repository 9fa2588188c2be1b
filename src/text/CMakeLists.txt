find_package(ICU REQUIRED COMPONENTS uc)

shoal_layer(text USES platform LINKS ICU::uc)
