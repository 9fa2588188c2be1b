file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(shoal_tests ${sources})
target_link_libraries(shoal_tests PRIVATE shoal_formats shoal_linalg shoal_nn shoal_speech shoal_codec GTest::gtest_main
  shoal_gpu shoal_ocr shoal_lm)
# The product is what is sanitised. The tests and their references would take several times as long.
target_compile_options(shoal_tests PRIVATE -Wall -Wextra -O1 -fno-sanitize=address,undefined
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=) # so that checkouts share the compiler's cache
set_source_files_properties(unit/codec_fuzz_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SHOAL_GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/golden")

# The threaded cases with only the layers that they need: a short build for the thread sanitizer.
add_executable(shoal_thread_tests EXCLUDE_FROM_ALL
  unit/threads_test.cpp unit/graph_test.cpp unit/random_test.cpp
  unit/suites.cpp unit/twin.cpp unit/twin_elementwise.cpp unit/twin_indexing.cpp unit/twin_sums.cpp)
target_link_libraries(shoal_thread_tests PRIVATE shoal_nn GTest::gtest_main)
# clang-tidy sees these files as part of shoal_tests.
set_target_properties(shoal_thread_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(faulty_vulkan MODULE support/faulty_vulkan.cpp)
set_target_properties(faulty_vulkan PROPERTIES OUTPUT_NAME vulkan SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/faulty)
target_link_libraries(faulty_vulkan PRIVATE ${CMAKE_DL_LIBS})

add_executable(shoal_new_sizes support/new_sizes.cpp)
target_link_libraries(shoal_new_sizes PRIVATE shoal_formats shoal_speech)
target_compile_options(shoal_new_sizes PRIVATE -Wall -Wextra)
