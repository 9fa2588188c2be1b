find_package(hwy CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(codec_libraries REQUIRED IMPORTED_TARGET libxxhash libzstd)

shoal_layer(codec USES graph LINKS shoal_cpu shoal_webgpu hwy::hwy PkgConfig::codec_libraries)
shoal_kernels(codec)
# Integers wrap, as the format requires.
target_compile_options(shoal_codec PRIVATE -fwrapv -fno-math-errno -fno-trapping-math)
# GCC vectorises plain loops only at -O3.
set_property(SOURCE simd_bands.cpp simd_cells.cpp simd_wavelet.cpp corrections.cpp layer.cpp
  fit_weights.cpp fit_network.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
