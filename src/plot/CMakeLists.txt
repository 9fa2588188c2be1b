find_path(STB_INCLUDE_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)

# The audio layer links a copy, so this too must have no global state.
shoal_layer(plot LINKS fmt::fmt)
target_include_directories(shoal_plot SYSTEM PRIVATE ${STB_INCLUDE_DIR})
