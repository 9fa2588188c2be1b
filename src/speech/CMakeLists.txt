find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(nlohmann_json REQUIRED)

shoal_layer(speech USES formats onnx LINKS ICU::uc ICU::i18n nlohmann_json::nlohmann_json)
