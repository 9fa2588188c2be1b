shoal_layer(png USES base LINKS PNG::PNG)
