find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

shoal_layer(gpt USES image nn LINKS ICU::uc nlohmann_json::nlohmann_json ZLIB::ZLIB)
