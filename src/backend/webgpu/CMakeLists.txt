include(Driver)
shoal_layer(webgpu USES core)
shoal_kernels(webgpu)
shoal_add_driver(shoal_webgpu ${CMAKE_CURRENT_SOURCE_DIR}/driver)
