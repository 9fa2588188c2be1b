shoal_layer(speech USES formats onnx
  LINKS PkgConfig::gumbo PkgConfig::libzip PkgConfig::md4c PkgConfig::pugixml
        PkgConfig::libutf8proc PkgConfig::libpcre2-8 nlohmann_json::nlohmann_json)
