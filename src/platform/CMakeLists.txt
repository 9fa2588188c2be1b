shoal_layer(platform USES base LINKS ${CMAKE_DL_LIBS})
