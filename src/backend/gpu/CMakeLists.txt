include(Driver)
shoal_layer(gpu USES runtime)
shoal_shaders(gpu shaders)
shoal_add_driver(shoal_gpu ${CMAKE_CURRENT_SOURCE_DIR}/driver)
