shoal_layer(text USES platform)
