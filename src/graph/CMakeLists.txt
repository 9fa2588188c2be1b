shoal_layer(graph USES core LINKS shoal_cpu shoal_webgpu)
