shoal_layer(core)
target_link_libraries(shoal_core PUBLIC fmt::fmt Threads::Threads)
