find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(shoal_tests ${sources})
target_link_libraries(shoal_tests PRIVATE shoal_io shoal_nn shoal_speech shoal_codec GTest::gtest_main
  $<TARGET_NAME_IF_EXISTS:shoal_onnx> $<TARGET_NAME_IF_EXISTS:shoal_image>
  $<TARGET_NAME_IF_EXISTS:shoal_ocr> shoal_gpt)
target_compile_options(shoal_tests PRIVATE -Wall -Wextra -O1)
set_source_files_properties(unit/codec_fuzz_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SHOAL_GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/golden")
