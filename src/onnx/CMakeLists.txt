shoal_layer(onnx USES ops hub)
target_include_directories(shoal_onnx SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
