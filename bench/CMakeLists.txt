add_executable(shoal_bench driver.cpp)
target_link_libraries(shoal_bench PRIVATE shoal_formats shoal_speech)
target_compile_options(shoal_bench PRIVATE -Wall -Wextra)
shoal_link_allocator(shoal_bench)

add_executable(shoal_codec_bench codec_driver.cpp)
target_link_libraries(shoal_codec_bench PRIVATE shoal_codec shoal_formats shoal_gpu)
target_compile_options(shoal_codec_bench PRIVATE -Wall -Wextra)
shoal_link_allocator(shoal_codec_bench)

add_executable(shoal_first_audio first_audio.cpp)
target_link_libraries(shoal_first_audio PRIVATE shoal_speech)
target_compile_options(shoal_first_audio PRIVATE -Wall -Wextra)
shoal_link_allocator(shoal_first_audio)

add_executable(shoal_gpt_probe gpt_probe.cpp)
target_link_libraries(shoal_gpt_probe PRIVATE shoal_lm)
target_compile_options(shoal_gpt_probe PRIVATE -Wall -Wextra)

add_executable(shoal_runtime_probe runtime_probe.cpp)
target_link_libraries(shoal_runtime_probe PRIVATE shoal_formats shoal_onnx)
target_compile_options(shoal_runtime_probe PRIVATE -Wall -Wextra)

add_executable(shoal_lm_bench lm_driver.cpp)
target_link_libraries(shoal_lm_bench PRIVATE shoal_lm)
target_compile_options(shoal_lm_bench PRIVATE -Wall -Wextra)
