shoal_layer(ops USES graph)
