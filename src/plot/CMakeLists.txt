# The audio layer links a copy, so this too must have no global state.
shoal_layer(plot LINKS fmt::fmt)
target_include_directories(shoal_plot SYSTEM PRIVATE ${STB_INCLUDE_DIR})
