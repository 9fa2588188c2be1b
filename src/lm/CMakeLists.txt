find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

shoal_layer(lm USES formats hub nn plot png LINKS ICU::uc nlohmann_json::nlohmann_json ZLIB::ZLIB)
