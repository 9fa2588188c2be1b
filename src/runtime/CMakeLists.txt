shoal_layer(runtime USES platform)
set_source_files_properties(halves.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
