find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(shoal ${sources})
# The library comes first, so the layers below lend only their headers.
target_link_libraries(shoal PRIVATE shoal_library)
target_link_libraries(shoal PRIVATE shoal_io shoal_audio CLI11::CLI11 nlohmann_json::nlohmann_json
  shoal_gpt shoal_speech shoal_codec shoal_document
  $<TARGET_NAME_IF_EXISTS:shoal_onnx> $<TARGET_NAME_IF_EXISTS:shoal_image>
  $<TARGET_NAME_IF_EXISTS:shoal_ocr>)
target_compile_options(shoal PRIVATE -Wall -Wextra)
# The parser runs once, and optimising it takes longer than compiling any kernel.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)
