shoal_layer(graph USES runtime LINKS shoal_cpu shoal_gpu)
