shoal_layer(nn USES ops)
