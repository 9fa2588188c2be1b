shoal_layer(core LINKS ${CMAKE_DL_LIBS})
target_link_libraries(shoal_core PUBLIC fmt::fmt Threads::Threads)
set_source_files_properties(halves.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
