add_executable(shoal_bench driver.cpp)
target_link_libraries(shoal_bench PRIVATE shoal_io shoal_onnx)
target_compile_options(shoal_bench PRIVATE -Wall -Wextra)
