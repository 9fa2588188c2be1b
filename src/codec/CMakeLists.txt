shoal_layer(codec USES graph
  LINKS shoal_cpu shoal_gpu hwy::hwy PkgConfig::libxxhash PkgConfig::libzstd)
shoal_shaders(codec gpu/shaders)
# Integers wrap, as the format requires.
target_compile_options(shoal_codec PRIVATE -fwrapv -fno-math-errno -fno-trapping-math)
# Streams must not depend on the processor, and on Arm, GCC fuses products and sums unasked.
target_compile_options(shoal_codec PRIVATE -ffp-contract=off)
# GCC vectorises plain loops only at -O3.
set_property(SOURCE cpu/simd/bands.cpp cpu/simd/cells.cpp cpu/simd/wavelet.cpp cpu/corrections.cpp
  cpu/layer.cpp fit/fitting.cpp fit/weights.cpp fit/network.cpp
  APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
