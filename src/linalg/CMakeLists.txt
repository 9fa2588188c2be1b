shoal_layer(linalg USES ops LINKS Eigen3::Eigen)

# Each takes long to compile, so it is not compiled again when its neighbours change.
file(GLOB eigen_sources eigen/*.cpp)
set_source_files_properties(${eigen_sources} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-fno-sanitize=all;-g0;-Wno-maybe-uninitialized")
if(CMAKE_CXX_FLAGS MATCHES sanitize)
  set_property(SOURCE ${eigen_sources} APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()
