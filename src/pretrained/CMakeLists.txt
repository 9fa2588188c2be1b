find_package(nlohmann_json REQUIRED)

shoal_layer(pretrained USES onnx ocr speech lm LINKS nlohmann_json::nlohmann_json)
