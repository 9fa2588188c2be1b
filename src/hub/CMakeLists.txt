find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(nlohmann_json REQUIRED)

shoal_layer(hub USES text LINKS CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json)
