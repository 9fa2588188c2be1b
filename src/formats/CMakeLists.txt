find_package(nlohmann_json REQUIRED)
if(SHOAL_HAS_NPZ)
  # libzip's own CMake package insists on its command-line tools, which distributions split off.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
  set(npz LINKS PkgConfig::libzip)
else()
  set(npz EXCLUDE npy/npz.cpp)
endif()

shoal_layer(formats USES ops text LINKS nlohmann_json::nlohmann_json ${npz})
