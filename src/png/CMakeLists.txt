find_package(PNG REQUIRED)

shoal_layer(png USES base LINKS PNG::PNG)
