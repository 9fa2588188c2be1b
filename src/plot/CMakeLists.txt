shoal_layer(plot USES base)
