find_path(STB_INCLUDE_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)

shoal_layer(plot USES base)
target_include_directories(shoal_plot SYSTEM PRIVATE ${STB_INCLUDE_DIR})
