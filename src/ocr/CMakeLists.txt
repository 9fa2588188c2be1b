# The target has a namespace only from version 0.8.
shoal_layer(ocr USES image onnx
  LINKS $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>
        PkgConfig::fribidi PkgConfig::libutf8proc)
# GCC vectorises loops over pixels only at -O3.
set_source_files_properties(detect/probability_map.cpp detect/detail.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
