shoal_layer(core LINKS ${CMAKE_DL_LIBS})
target_link_libraries(shoal_core PUBLIC fmt::fmt Threads::Threads)
