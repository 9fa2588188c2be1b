shoal_layer(webgpu USES core)
