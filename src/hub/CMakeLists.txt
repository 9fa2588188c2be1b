if(SHOAL_HAS_DOWNLOAD)
  set(network LINKS CURL::libcurl OpenSSL::Crypto EXCLUDE no_download.cpp)
else()
  set(network EXCLUDE http.cpp checksum.cpp)
endif()

shoal_layer(hub USES text LINKS nlohmann_json::nlohmann_json ${network})
