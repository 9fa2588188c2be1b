shoal_layer(base)
target_link_libraries(shoal_base PUBLIC fmt::fmt Threads::Threads)
