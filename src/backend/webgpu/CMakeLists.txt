include(Wgpu)
shoal_layer(webgpu USES core LINKS wgpu_native)
shoal_kernels(webgpu)
