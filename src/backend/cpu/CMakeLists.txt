find_package(hwy CONFIG REQUIRED)
shoal_layer(cpu USES core LINKS hwy::hwy)

# Integers wrap, as they do on a GPU.
target_compile_options(shoal_cpu PRIVATE -fwrapv -fno-math-errno)

# Checking each pointer of the unrolled kernels takes minutes to compile. Their addresses stay checked.
file(GLOB kernels simd_*.cpp)
if(CMAKE_CXX_FLAGS MATCHES "sanitize=address,undefined")
  set_source_files_properties(${kernels} PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=null,alignment,pointer-overflow,object-size)
endif()
