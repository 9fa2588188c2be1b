include(Wgpu)
shoal_layer(webgpu USES core LINKS wgpu_native)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.wgsl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.inc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/kernels -DOUTPUT=${embedded}
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
target_sources(shoal_webgpu PRIVATE ${embedded})
target_include_directories(shoal_webgpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
