if(SHOAL_HAS_NPZ)
  set(npz LINKS PkgConfig::libzip)
else()
  set(npz EXCLUDE npy/npz.cpp)
endif()

shoal_layer(formats USES ops text LINKS nlohmann_json::nlohmann_json ${npz})
